package dev.sporf.jmh.share;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.share.Mode;
import dev.sporf.share.Origin;
import dev.sporf.share.Provider;
import dev.sporf.share.ShareClient;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/** The main class of the benchmark's processes: {@code origin}, {@code provider} or {@code client}. */
final class ShareProcess {
    private static final List<String> SIZES = List.of("warm", "full");

    private final Path folder;
    private final BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));

    private ShareProcess(Path folder) {
        this.folder = folder;
    }

    /** Takes the role, the working folder and the origin's URL; answers on stdout; ends when stdin does. */
    public static void main(String[] args) throws Exception {
        ShareProcess node = new ShareProcess(Path.of(args[1]));
        switch (args[0]) {
            case "origin" -> node.origin();
            case "provider" -> node.provider(URI.create(args[2]));
            default ->
                new Client(node.folder, node.client("client"), URI.create(args[2]), URI.create(args[3]))
                        .obey(node.commands);
        }
        System.exit(0);
    }

    private void origin() throws Exception {
        Origin full = origin("full", 1 << 20);
        System.out.println(listen(Map.of("/full/*", full, "/warm/*", origin("warm", 1 << 14))));
        while (commands.readLine() != null) {
            System.out.println(
                    full.credits().getOrDefault(key("provider").verifyingKey().id(), 0L));
        }
    }

    private Origin origin(String size, int blockBytes) throws IOException {
        return Origin.builder(key("origin"), folder.resolve("shared"))
                .modes(name -> name.endsWith("-P") ? Mode.AIP : Mode.I)
                .clients(
                        KeyRing.of(key("provider").verifyingKey(), key("client").verifyingKey()))
                .state(folder.resolve("state-" + size))
                .blocks(blockBytes, 4)
                .build();
    }

    /** Each size has its own origin, and so its own block length. */
    static String path(String name) {
        return name.substring(0, name.indexOf('-')) + "/" + name;
    }

    private void provider(URI origin) throws Exception {
        Path shared = folder.resolve("shared");
        Provider provider = new Provider(client("provider"));
        URI self = listen(Map.of(Provider.PATH, provider, "/plain/*", new PlainFiles(shared)));
        // In parallel, since each object is hashed here and at the origin.
        SIZES.stream().flatMap(size -> Stream.of(size + "-I", size + "-P")).toList().parallelStream()
                .forEach(name -> {
                    try {
                        provider.provide(origin.resolve(path(name)), shared.resolve(name), self.getPort());
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
        System.out.println(self.resolve("plain/"));
        commands.readLine();
    }

    private ShareClient client(String name) throws IOException {
        return ShareClient.builder(key("origin").verifyingKey())
                .identity(key(name))
                .timeout(Duration.ofMinutes(1))
                .build();
    }

    private SigningKey key(String name) throws IOException {
        return SigningKey.fromPem(folder.resolve(name + ".key"));
    }

    private static URI listen(Map<String, HttpServlet> servlets) throws Exception {
        Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        ServletContextHandler context = new ServletContextHandler();
        servlets.forEach((path, servlet) -> context.addServlet(new ServletHolder(servlet), path));
        server.setHandler(context);
        server.start();
        return server.getURI();
    }

    /** The baseline's server: a file in pieces of 64 KiB, as a provider sends a block. */
    private static final class PlainFiles extends HttpServlet {
        private static final long serialVersionUID = 1;

        private final transient Path shared;

        PlainFiles(Path shared) {
            this.shared = shared;
        }

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            Path file = shared.resolve(request.getPathInfo().equals("/warm") ? "warm-I" : "full-I");
            response.setContentLengthLong(Files.size(file));
            try (InputStream in = Files.newInputStream(file)) {
                byte[] piece = new byte[1 << 16];
                for (int count = in.read(piece); count >= 0; count = in.read(piece)) {
                    response.getOutputStream().write(piece, 0, count);
                }
            }
        }
    }
}
