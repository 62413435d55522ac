package dev.sporf.share;

import dev.sporf.KeyId;
import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import dev.sporf.share.internal.http.CallLimits;
import dev.sporf.share.internal.http.ServedCall;
import dev.sporf.share.internal.origin.OriginService;
import dev.sporf.share.internal.origin.OriginSettings;
import dev.sporf.share.internal.origin.SharedFolder;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Manifest;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A servlet that publishes a file, or the files below a folder. Map it to a prefix, such as
 * {@code /share/*}; the rest of a URL's path is an object's name.
 *
 * <pre>{@code
 * Origin origin = Origin.builder(key, Path.of("releases")).build();
 * var registration = servletContext.addServlet("share", origin);
 * registration.addMapping("/share/*");
 * registration.setLoadOnStartup(0);   // A container closes only a servlet that it has loaded.
 * }</pre>
 *
 * <p>A file is read when it is first asked for, and again when it has changed. Symbolic links and hidden
 * files are never served, not even a link that stays inside the folder. A hard link is a file like any other.
 * Thread-safe.
 */
public final class Origin extends HttpServlet implements AutoCloseable {
    private static final long serialVersionUID = 1;

    private final transient OriginService service;
    private final transient CallLimits limits = new CallLimits(System::nanoTime);

    private Origin(OriginService service) {
        this.service = service;
    }

    /** Starts to configure an origin that signs with {@code key} and shares a file or a folder. */
    public static Builder builder(SigningKey key, Path shared) {
        return new Builder(Objects.requireNonNull(key, "key"), Objects.requireNonNull(shared, "shared"));
    }

    /**
     * Reads an object now, so that its first client need not wait.
     *
     * @throws ShareException if there is no such object, or it has too many blocks
     */
    public void prepare(String name) throws IOException {
        try {
            service.prepare(name);
        } catch (Failure e) {
            throw new ShareException(e);
        }
    }

    /** Returns the bytes that each provider has proved to have served, over the state folder's life. */
    public Map<KeyId, Long> credits() {
        return service.credits();
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        ServedCall.serve(request, response, limits, service);
    }

    @Override
    public void destroy() {
        close();
    }

    /** Stops the origin's threads and frees its state folder. It may be called again. */
    @Override
    public void close() {
        try {
            service.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Configures an {@link Origin}. Its functions are called at every request. Not thread-safe. */
    public static final class Builder {
        private static final KeyRing NOBODY = KeyRing.of();

        private final SigningKey key;
        private final Path shared;
        private Function<String, Mode> modes = name -> Mode.I;
        private @Nullable Mode onlyMode = Mode.I;
        private boolean modeChosen;
        private KeyRing clients = NOBODY;
        private KeyRing mirrors = NOBODY;
        private BiPredicate<VerifyingKey, String> allowed = (client, name) -> true;
        private @Nullable Path state;
        private @Nullable String publicPath;
        private int blockBytes = 1 << 20;
        private int window = 4;
        private Duration ticketLife = Duration.ofMinutes(5);

        private Builder(SigningKey key, Path shared) {
            this.key = key;
            this.shared = shared;
        }

        /** Gives every object this mode. The default is {@link Mode#I}. */
        public Builder mode(Mode mode) {
            onlyMode = Objects.requireNonNull(mode, "mode");
            modes = name -> mode;
            modeChosen = true;
            return this;
        }

        /** Chooses each object's mode by its name. There may be no such file. */
        public Builder modes(Function<String, Mode> modeOfName) {
            modes = Objects.requireNonNull(modeOfName, "modeOfName");
            onlyMode = null;
            modeChosen = true;
            return this;
        }

        /** Sets who may download and provide in the modes with A. The default is nobody. */
        public Builder clients(KeyRing keys) {
            clients = Objects.requireNonNull(keys, "keys");
            return this;
        }

        /** Sets who may hold and provide confidential objects without being given their keys. */
        public Builder mirrors(KeyRing keys) {
            mirrors = Objects.requireNonNull(keys, "keys");
            return this;
        }

        /** Limits each client and mirror to some names. By default they may have all. */
        public Builder allow(BiPredicate<VerifyingKey, String> keyAndName) {
            allowed = Objects.requireNonNull(keyAndName, "keyAndName");
            return this;
        }

        /** Sets the folder for secrets, encrypted forms and credits, which the modes with C or P need. Once it has been
         * used, it needs a mode: the default would open what it protects. */
        public Builder state(Path folder) {
            state = Objects.requireNonNull(folder, "folder");
            return this;
        }

        /**
         * Sets the length of a block, from 1 KiB to 4 MiB, and how many may be in flight from one source,
         * from 1 to 16 and at most 16 MiB together. The default is 4 of 1 MiB.
         */
        public Builder blocks(int blockBytes, int window) {
            Manifest.shapeProblem(blockBytes, window).ifPresent(problem -> {
                throw new IllegalArgumentException(problem);
            });
            this.blockBytes = blockBytes;
            this.window = window;
            return this;
        }

        /** Sets how long providers honour a ticket, from a second to an hour. The default is 5 minutes. */
        public Builder ticketLifetime(Duration lifetime) {
            if (lifetime.compareTo(Duration.ofSeconds(1)) < 0 || lifetime.compareTo(Duration.ofHours(1)) > 0) {
                throw new IllegalArgumentException("a ticket's lifetime must be between a second and an hour");
            }
            ticketLife = lifetime;
            return this;
        }

        /** Sets the decoded path under which clients see this servlet, if a proxy rewrites it. */
        public Builder publicPath(String prefix) {
            if (!prefix.startsWith("/")) {
                throw new IllegalArgumentException("the public path must start with a slash: " + prefix);
            }
            publicPath = prefix.endsWith("/") ? prefix.substring(0, prefix.length() - 1) : prefix;
            return this;
        }

        /**
         * Returns the origin, and creates its state folder if need be.
         *
         * @throws IOException if a folder is unusable, or another origin has the state folder
         * @throws IllegalArgumentException if the settings do not fit the mode, or each other
         */
        public Origin build() throws IOException {
            if (onlyMode != null) {
                checkNeedsOf(onlyMode);
            }
            SharedFolder folder = new SharedFolder(shared);
            if (state != null && folder.contains(Files.createDirectories(state))) {
                throw new IllegalArgumentException("the state folder holds secrets, and must not be shared: " + state);
            }
            if (!modeChosen && state != null && !Files.notExists(state.resolve(OriginService.LEDGER))) {
                throw new IllegalArgumentException(state
                        + " may be the state of restricted files, which the default mode would open to everyone;"
                        + " give their mode and clients again, or choose mode I");
            }
            return new Origin(new OriginService(new OriginSettings(
                    key,
                    folder,
                    modeChosen ? state : null,
                    modes.andThen(Mode::name),
                    clients,
                    mirrors,
                    allowed,
                    blockBytes,
                    window,
                    ticketLife,
                    publicPath)));
        }

        private void checkNeedsOf(Mode mode) {
            if (mode == Mode.I && !(clients.equals(NOBODY) && mirrors.equals(NOBODY))) {
                throw new IllegalArgumentException(
                        "mode I is open to everyone, whatever the clients; choose a mode with A");
            }
            if (mode != Mode.I && clients.equals(NOBODY)) {
                throw new IllegalArgumentException("mode " + mode + " needs clients");
            }
            if ((mode == Mode.AIP || Manifest.encrypts(mode.name())) && state == null) {
                throw new IllegalArgumentException("mode " + mode + " needs a state folder");
            }
        }
    }
}
