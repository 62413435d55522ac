package dev.sporf.prover.internal.software;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The files that make a JDK what it is. Those that differ by host, such as its CA certificates, are not among them. */
public final class Jdk {
    private static final String CLASSES = "lib/modules";
    private static final Pattern CODE = Pattern.compile(
            "release|bin/java(\\.exe)?|lib/(modules|jvm\\.cfg|jspawnhelper)|conf/security/java\\.security"
                    + "|.*\\.(so|dylib|dll|jsa)");

    private static @Nullable List<NamedDigest> running;

    private Jdk() {}

    public static List<NamedDigest> at(Path home) throws IOException {
        return NamedDigest.ofFiles(files(home));
    }

    /** Whether a policy's name for a file is that of a JDK's classes. */
    public static boolean isClasses(String name) {
        return name.replace('\\', '/').endsWith(CLASSES);
    }

    /** This JVM's. It is some 200 MB, so it is hashed once. */
    static synchronized List<NamedDigest> running() throws IOException {
        if (running == null) {
            List<Path> files = files(Path.of(System.getProperty("java.home")));
            List<NamedDigest> measured = NamedDigest.ofFiles(files);
            ReplacedFiles.refuseChanged(files);
            running = List.copyOf(measured);
        }
        return running;
    }

    private static List<Path> files(Path given) throws IOException {
        Path home = given.toAbsolutePath().normalize();
        if (!Files.isRegularFile(home.resolve(CLASSES))) {
            throw new IOException(given + " is not the home of a JDK: it has no " + CLASSES);
        }
        // Only root may list some of conf's folders.
        List<Path> roots = Stream.of("release", "bin", "lib", "conf/security/java.security")
                .map(home::resolve)
                .filter(Files::exists)
                .toList();
        return NamedDigest.filesBelow(roots).stream()
                .filter(file -> CODE.matcher(home.relativize(file).toString().replace(File.separatorChar, '/'))
                        .matches())
                .toList();
    }
}
