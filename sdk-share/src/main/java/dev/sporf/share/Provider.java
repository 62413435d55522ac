package dev.sporf.share;

import dev.sporf.share.internal.http.CallLimits;
import dev.sporf.share.internal.http.ServedCall;
import dev.sporf.share.internal.peer.ProviderService;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Peer;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Objects;

/**
 * A servlet that serves one origin's objects to its other clients. Map it to {@link #PATH} in the root
 * context of a plain HTTP server, start that server, and then call {@link #provide}.
 *
 * <p>It checks tickets by itself. In the background it renews its place in the origin's list, and
 * presents its proofs of service. Thread-safe.
 */
public final class Provider extends HttpServlet implements AutoCloseable {
    /** Where clients look for a provider. */
    public static final String PATH = Peer.PATH;

    private static final long serialVersionUID = 1;

    private final transient ProviderService service;
    private final transient CallLimits limits = new CallLimits(System::nanoTime);

    /**
     * Creates a provider that has the client's origin and identity. Proofs of service wait in the folder
     * {@code .sporf-proofs} beside each provided file, so that a crash loses none.
     */
    public Provider(ShareClient client) {
        service = new ProviderService(client.settings, null);
    }

    /** The same, with proofs in this folder. */
    public Provider(ShareClient client, Path state) {
        service = new ProviderService(client.settings, Objects.requireNonNull(state, "state"));
    }

    /** As {@link #provide(URI, Path, int, DownloadListener)}, with no listener. */
    public void provide(URI url, Path file, int port) throws IOException {
        provide(url, file, port, Relay.NOBODY);
    }

    /**
     * Starts to serve an object, and returns once the origin lists it. It is served until this provider is
     * closed, or the file or the origin's object changes; and not while the origin refuses to offer it.
     *
     * @param file the object, or a confidential one's encrypted form. It is downloaded if it is missing,
     *     and then verified
     * @param port where others reach this servlet, at the address that the origin sees; at least 1024
     * @throws ShareException if the file is not the object, or the origin refuses or cannot reach the port
     * @throws IllegalStateException if the object is provided already, or this provider is closed
     */
    public void provide(URI url, Path file, int port, DownloadListener listener) throws IOException {
        if (port < Peer.MIN_PORT || port > 0xffff) {
            throw new IllegalArgumentException("a provider's port is from " + Peer.MIN_PORT + " to 65535, not " + port);
        }
        try {
            service.provide(ShareClient.checked(url), file, port, new Relay(listener));
        } catch (Failure e) {
            throw new ShareException(e);
        }
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        ServedCall.serve(request, response, limits, service);
    }

    @Override
    public void destroy() {
        close();
    }

    /** Presents the proofs that it holds, and leaves the origin's lists. It may be called again. */
    @Override
    public void close() {
        service.close();
    }
}
