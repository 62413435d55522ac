package dev.sporf.jmh.filter;

import dev.sporf.servlet.SporfFilter;
import jakarta.servlet.Filter;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A way to serve the page. */
enum ServerVariant {
    BARE("Bare Jetty"),
    FLOOR("Buffering and hashing alone"),
    SPORK("spork"),
    BURST("sporf, from the pool"),
    ONE_TIME("sporf-one-time, from the pool"),
    EMPTY("sporf, pool empty, BouncyCastle"),
    EMPTY_CORRETTO("sporf, pool empty, Corretto"),
    DIRECT("Direct, BouncyCastle"),
    DIRECT_TINK("Direct, Tink"),
    DIRECT_CORRETTO("Direct, Corretto"),
    BARE_FILE("Bare Jetty, static file"),
    FILE("Static file"),
    SLOW_TPM("sporf, 900 ms TPM");

    final String title;

    ServerVariant(String title) {
        this.title = title;
    }

    boolean servesFile() {
        return this == BARE_FILE || this == FILE;
    }

    @Nullable
    Filter filter(String origin, Path state, Path files) throws GeneralSecurityException {
        return switch (this) {
            case BARE, BARE_FILE -> null;
            case FLOOR -> new HashingFilter();
            case DIRECT -> DirectFilter.bouncyCastle();
            case DIRECT_TINK -> DirectFilter.tink();
            case DIRECT_CORRETTO -> DirectFilter.corretto();
            default -> {
                Map<String, String> all = new HashMap<>(settings(files));
                all.putAll(Map.of("tpm", "software", "state-dir", state.toString(), "origin", origin));
                yield new SporfFilter(all);
            }
        };
    }

    private Map<String, String> settings(Path files) {
        return switch (this) {
            case SPORK -> Map.of("mode", "spork");
            case ONE_TIME -> Map.of("mode", "sporf-one-time");
            // A pool would fill up in the other variants' turns. With none, a request takes the path of an empty one.
            case EMPTY -> Map.of("precompute", "false");
            case EMPTY_CORRETTO -> Map.of("precompute", "false", "signing-provider", DirectFilter.CORRETTO);
            case FILE -> Map.of("static", "/=" + files);
            case SLOW_TPM -> Map.of("software-quote-millis", "900");
            default -> Map.of();
        };
    }
}
