package dev.sporf.prover.internal.attester;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the jars and class folders from which an application is loaded. The JDK's own are left to IMA. */
public final class ApplicationFiles {
    private static final System.Logger LOG = System.getLogger(ApplicationFiles.class.getName());

    /** A local file, in a URL that may point inside it: the JDK's, Tomcat's and Spring Boot's old and new forms. */
    private static final Pattern LOCAL_URL = Pattern.compile("(?:jar:)?(?:war:)?(?:file|nested):(?://localhost)?(.+)");

    private static final Pattern INSIDE_ARCHIVE = Pattern.compile("!/|/!|\\*/");

    private final Set<Path> found = new LinkedHashSet<>();

    private ApplicationFiles() {}

    /**
     * The files of the loader, its parents, the class path and the module path. For a jar inside a jar or a WAR, that is
     * the outermost archive, whose digest covers it.
     */
    public static List<Path> of(ClassLoader loader) {
        ApplicationFiles files = new ApplicationFiles();
        for (ClassLoader next = loader; next != null; next = next.getParent()) {
            if (next instanceof URLClassLoader urls) {
                for (URL url : urls.getURLs()) {
                    files.addUrl(url.toString());
                }
            }
        }
        for (String property : List.of("java.class.path", "jdk.module.path")) {
            Pattern.compile(File.pathSeparator)
                    .splitAsStream(System.getProperty(property, ""))
                    .filter(entry -> !entry.isEmpty())
                    .forEach(entry -> files.add(Path.of(entry)));
        }
        return List.copyOf(files.found);
    }

    private void addUrl(String url) {
        Matcher local = LOCAL_URL.matcher(url);
        if (!local.matches()) {
            LOG.log(Level.WARNING, "{0} is not a local file, and is not measured", url);
            return;
        }
        String path = local.group(1);
        add(new File(decode(url.startsWith("file:") ? path : INSIDE_ARCHIVE.split(path, 2)[0])).toPath());
    }

    private void add(Path entry) {
        Path path = entry.toAbsolutePath().normalize();
        if (Files.exists(path) && found.add(path) && Files.isRegularFile(path)) {
            followManifest(path);
        }
    }

    private void followManifest(Path archive) {
        try (JarFile jar = new JarFile(archive.toFile(), false)) {
            Manifest manifest = jar.getManifest();
            String classPath =
                    manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
            if (classPath == null || classPath.isBlank()) {
                return;
            }
            for (String entry : classPath.strip().split("\\s+", -1)) {
                if (entry.startsWith("file:")) {
                    addUrl(entry);
                } else {
                    add(archive.toRealPath().resolveSibling(decode(entry)));
                }
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "{0} is not a jar: {1}", archive, e);
        }
    }

    /** Loaders are also given URLs that were never escaped. */
    private static String decode(String path) {
        return URLDecoder.decode(path.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
    }
}
