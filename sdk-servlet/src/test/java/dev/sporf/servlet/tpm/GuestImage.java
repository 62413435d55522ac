package dev.sporf.servlet.tpm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.testing.Programs;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** The guest's files: a small Debian, and {@link GuestServer} with its libraries under /opt/app. */
final class GuestImage {
    /** Those that the test's class path has for other tests would only slow the boot. */
    private static final Pattern NEEDED = Pattern.compile(
            ".*/((jetty-(server|http|io|util|session|security|ee|ee-webapp|ee10-servlet)|jakarta.servlet-api|slf4j-api"
                    + "|bcprov-jdk18on|protobuf-java|jackson-\\w+|curve25519-elisabeth|structured-fields|TSS.Java"
                    + "|sporf-\\w+)-[0-9.]+\\.jar|target/classes)");

    private final Path folder;
    private final Path root;
    private final Path packages;

    GuestImage(Path folder, Path packages) throws Exception {
        this.folder = folder;
        this.packages = packages;
        this.root = folder.resolve("root");
        installApplication(Files.createDirectories(root.resolve("opt/app")));
        Path script = Path.of(getClass().getResource("install.sh").toURI());
        Programs.run(
                        folder,
                        "sh",
                        script,
                        root,
                        System.getProperty("sporf.root"),
                        packages,
                        System.getProperty("java.home"))
                .succeeded();
    }

    Path kernel() throws IOException {
        try (Stream<Path> files = Files.list(packages.resolve("boot"))) {
            return files.filter(file -> file.getFileName().toString().startsWith("vmlinuz"))
                    .findAny()
                    .orElseThrow();
        }
    }

    /** A new disk with the files as they are now. */
    Path disk() throws IOException {
        Path disk = folder.resolve("disk.img");
        Files.deleteIfExists(disk);
        Programs.run(folder, "mke2fs", "-q", "-t", "ext4", "-d", root, disk, "320M")
                .succeeded();
        return disk;
    }

    /** Every file, as a policy lists it. */
    Map<String, String> digests() throws IOException {
        Map<String, String> digests = new TreeMap<>();
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                digests.put(
                        HexFormat.of().formatHex(Bytes.sha256(Files.readAllBytes(file))), "/" + root.relativize(file));
            }
        }
        return digests;
    }

    /** Replaces a jar by one that works the same, and has one more file in it. */
    void swap(String jar) throws IOException {
        Files.writeString(folder.resolve("extra"), "not in the release");
        jar("--update", "--file", root + jar, "-C", folder, "extra");
    }

    private void installApplication(Path app) throws Exception {
        List<String> libraries = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Path path = Path.of(entry);
            if (!NEEDED.matcher(entry).matches()) {
                continue;
            }
            if (Files.isDirectory(path)) {
                String name = path.getParent().getParent().getFileName() + ".jar";
                jar("--create", "--file", app.resolve(name), "-C", path, ".");
                libraries.add(name);
            } else {
                libraries.add(Files.copy(path, app.resolve(path.getFileName()))
                        .getFileName()
                        .toString());
            }
        }
        Path manifest =
                Files.writeString(folder.resolve("manifest"), "Class-Path: " + String.join("\n  ", libraries) + "\n");
        Path classes = Path.of(
                getClass().getProtectionDomain().getCodeSource().getLocation().toURI());
        String main = GuestServer.class.getName();
        jar(
                "-c",
                "-f",
                app.resolve("app.jar"),
                "-m",
                manifest,
                "-e",
                main,
                "-C",
                classes,
                main.replace('.', '/') + ".class");
    }

    private static void jar(Object... arguments) {
        String[] words = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
        assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, words))
                .isZero();
    }
}
