package dev.sporf.servlet;

import dev.sporf.attest.internal.machine.MachineSettings;
import dev.sporf.attest.internal.server.ProverSettings;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The filter's settings, checked before anything starts. docs/filter.md describes each. */
record FilterSettings(
        MachineSettings machine,
        ProverSettings prover,
        PublicAddress address,
        PathRules paths,
        List<Path> measure,
        int holdMillis,
        int bufferBytes,
        long totalBufferBytes) {
    private static final List<String> OWN_NAMES = List.of(
            "origin",
            "public-path",
            "include",
            "exclude",
            "measure",
            "hold-millis",
            "buffer-bytes",
            "total-buffer-bytes");

    static final List<String> NAMES = Stream.of(OWN_NAMES, MachineSettings.NAMES, ProverSettings.NAMES)
            .flatMap(List::stream)
            .distinct()
            .sorted()
            .toList();

    private static final int MEBIBYTE = 1 << 20;

    /** Throws an IllegalArgumentException that names a setting which is unknown, missing or wrong. */
    static FilterSettings parse(Map<String, String> given, String contextPath) {
        for (String name : given.keySet()) {
            if (!NAMES.contains(name)) {
                throw new IllegalArgumentException(name + " is not a setting; these are: " + String.join(", ", NAMES));
            }
        }
        Source source = new Source(given);
        PublicAddress address = PublicAddress.parse(source.list("origin"), source.text("public-path"), contextPath);
        return new FilterSettings(
                MachineSettings.parse(given::get),
                ProverSettings.parse(given::get),
                address,
                new PathRules(source.list("include"), source.list("exclude")),
                source.list("measure").stream().map(FilterSettings::existing).toList(),
                (int) source.number("hold-millis", 100, 60_000),
                (int) source.number("buffer-bytes", MEBIBYTE, 1024L * MEBIBYTE),
                source.number("total-buffer-bytes", 64L * MEBIBYTE, 1024L * 1024 * MEBIBYTE));
    }

    private static Path existing(String name) {
        try {
            Path path = Path.of(name);
            if (Files.exists(path)) {
                return path;
            }
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException("measure=" + name + ": " + e.getReason(), e);
        }
        throw new IllegalArgumentException("measure=" + name + ": no such file or folder");
    }

    /** A blank value counts as none, as an unset placeholder gives one. */
    private record Source(Map<String, String> given) {
        @Nullable
        String text(String name) {
            String value = given.get(name);
            return value == null || value.isBlank() ? null : value.strip();
        }

        List<String> list(String name) {
            return Arrays.stream(given.getOrDefault(name, "").split("[,\\r\\n]"))
                    .map(String::strip)
                    .filter(item -> !item.isEmpty())
                    .toList();
        }

        long number(String name, long fallback, long max) {
            String text = text(name);
            if (text == null) {
                return fallback;
            }
            if (!text.matches("[0-9]{1,18}") || Long.parseLong(text) > max) {
                throw new IllegalArgumentException(name + "=" + text + ": needs a number from 0 to " + max);
            }
            return Long.parseLong(text);
        }
    }
}
