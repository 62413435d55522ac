package dev.sporf.release;

import dev.sporf.attest.internal.policy.Digest;
import dev.sporf.prover.internal.software.NamedDigest;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.Stream;

/**
 * A jar or a WAR, with all that a node may run of it. The names hold no folder of the machine that built it.
 *
 * @param files the archive itself comes first
 */
record Build(Path archive, List<NamedDigest> files) {
    static Build of(Path archive) throws IOException, InterruptedException {
        List<NamedDigest> found = Files.isRegularFile(archive) ? FileDigests.ofBuild(archive) : List.of();
        if (found.isEmpty()) {
            throw new IOException(archive + " is not a jar or a WAR: package the application first");
        }
        String name = archive.getFileName().toString();
        List<NamedDigest> files = new ArrayList<>();
        for (NamedDigest file : found) {
            files.add(new NamedDigest(
                    name + file.name().substring(archive.toString().length()), file.digest()));
        }
        if (hasLibrary(files, "spring-boot-jarmode-tools")) {
            for (String zone : new LinkedHashSet<>(
                    List.of("UTC", TimeZone.getDefault().getID().replace("Etc/", "")))) {
                files.add(new NamedDigest(name + ", extracted", extractedJar(archive, zone)));
            }
        }
        return new Build(archive, files);
    }

    Digest digest() {
        return files.get(0).digest();
    }

    boolean hasStarter() {
        return hasLibrary(files, "sporf-spring-boot-starter");
    }

    private static boolean hasLibrary(List<NamedDigest> files, String artifact) {
        return files.stream().anyMatch(file -> file.name().contains("-INF/lib/" + artifact));
    }

    /**
     * Boot's {@code extract} writes a new jar, whose bytes depend on Boot's version and on the time zone. So the archive's
     * own copy of that tool is run. It starts none of the application's classes.
     */
    private static Digest extractedJar(Path archive, String zone) throws IOException, InterruptedException {
        Path folder = Files.createTempDirectory("sporf");
        try {
            Process tool = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-XX:TieredStopAtLevel=1",
                            "-Duser.timezone=" + zone,
                            "-Djarmode=tools",
                            "-jar",
                            archive.toString(),
                            "extract",
                            "--application-filename",
                            "extracted.jar",
                            "--destination",
                            folder.toString())
                    .redirectErrorStream(true)
                    .start();
            tool.getOutputStream().close();
            String output = new String(tool.getInputStream().readAllBytes(), Charset.defaultCharset());
            Path jar = folder.resolve("extracted.jar");
            if (tool.waitFor() != 0 || Files.notExists(jar)) {
                throw new IOException("Spring Boot cannot extract " + archive + ": "
                        + output.lines().limit(5).toList());
            }
            return NamedDigest.sha256(jar);
        } finally {
            try (Stream<Path> tree = Files.walk(folder)) {
                for (Path file : tree.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}
