package dev.sporf.servlet;

import static dev.sporf.prover.internal.settings.SettingParser.intInRange;
import static dev.sporf.prover.internal.settings.SettingParser.longInRange;
import static java.util.function.Function.identity;

import dev.sporf.prover.internal.attester.AttesterSettings;
import dev.sporf.prover.internal.server.ProverSettings;
import dev.sporf.prover.internal.settings.SettingParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The filter's settings, checked before anything starts. docs/guides/filter.md describes each. */
record FilterSettings(
        AttesterSettings attester,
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

    static final List<String> NAMES = Stream.of(OWN_NAMES, AttesterSettings.NAMES, ProverSettings.NAMES)
            .flatMap(List::stream)
            .distinct()
            .sorted()
            .toList();

    private static final int MEBIBYTE = 1 << 20;

    /** Throws an IllegalArgumentException that names a setting which is unknown, missing or wrong. */
    static FilterSettings parse(Map<String, String> given, String contextPath) {
        SettingParser.requireKnown(given.keySet(), NAMES);
        SettingParser settings = new SettingParser(given::get);
        PublicAddress address = PublicAddress.parse(
                settings.list("origin", identity()),
                settings.text("public-path").orElse(null),
                contextPath);
        return new FilterSettings(
                AttesterSettings.parse(given::get),
                ProverSettings.parse(given::get),
                address,
                new PathRules(settings.list("include", identity()), settings.list("exclude", identity())),
                settings.list("measure", FilterSettings::existing),
                settings.get("hold-millis", text -> intInRange(text, 0, 60_000)).orElse(100),
                settings.get("buffer-bytes", text -> intInRange(text, 0, 1024 * MEBIBYTE))
                        .orElse(MEBIBYTE),
                settings.get("total-buffer-bytes", text -> longInRange(text, 0, 1024L * 1024 * MEBIBYTE))
                        .orElse(64L * MEBIBYTE));
    }

    private static Path existing(String name) {
        Path path = Path.of(name);
        SettingParser.require(Files.exists(path), "no such file or folder");
        return path;
    }
}
