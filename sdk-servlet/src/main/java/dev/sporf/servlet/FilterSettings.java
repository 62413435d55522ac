package dev.sporf.servlet;

import dev.sporf.prover.Prover;
import dev.sporf.prover.Settings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The filter's settings. docs/guides/filter.md describes each.
 *
 * @param prover those that the prover checks when it starts
 */
record FilterSettings(
        Map<String, String> prover, PathRules paths, int holdMillis, int bufferBytes, long totalBufferBytes) {
    static final List<String> NAMES = Stream.concat(
                    Stream.of("include", "exclude", "hold-millis", "buffer-bytes", "total-buffer-bytes"),
                    Prover.SETTINGS.stream())
            .sorted()
            .toList();

    private static final long MEBIBYTE = 1 << 20;

    /** Throws an IllegalArgumentException that names a setting which is unknown or wrong. */
    static FilterSettings parse(Map<String, String> given) {
        Settings settings = new Settings(given, NAMES);
        return new FilterSettings(
                settings.only(Prover.SETTINGS),
                new PathRules(settings.list("include"), settings.list("exclude")),
                (int) settings.number("hold-millis", 0, 60_000, 100),
                (int) settings.number("buffer-bytes", 0, 1024 * MEBIBYTE, MEBIBYTE),
                settings.number("total-buffer-bytes", 0, 1024 * 1024 * MEBIBYTE, 64 * MEBIBYTE));
    }
}
