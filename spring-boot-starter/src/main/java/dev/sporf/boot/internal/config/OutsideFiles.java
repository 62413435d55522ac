package dev.sporf.boot.internal.config;

import dev.sporf.prover.internal.software.NamedDigest;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.StringUtils;

/** The files outside the jar that Boot serves, renders or obeys, other than those that become properties. */
final class OutsideFiles {
    /** Stands for the container's temporary document root, whose path is new at each start. */
    static final String DOCBASE = "container-docbase/";

    /** The container serves the first of the folders that exists, and PropertiesLauncher reads the file. */
    static final List<String> UNASKED = List.of(
            "src/main/webapp/",
            "public/",
            "static/",
            DOCBASE,
            "${loader.home:.}/${loader.config.name:loader}.properties");

    /** The {@linkplain Names#flat flat} names of properties whose value is a path even without {@code file:}. */
    private static final Pattern NAMES_A_PATH = Pattern.compile("loggingconfig|log(back|4j2?)configuration(file)?"
            + "|logginglog4j2configoverride\\d*|loaderconfiglocation|javaxnetssltruststore|serverssltruststore");

    /** Key material is left out: it is renewed under a running server, and often differs by node. */
    private static final Pattern MAY_NAME_FILES =
            Pattern.compile("spring(?!config|ssl|pid|devtools|.*(keystore|privatekey)).*|springssl.*truststore.*");

    /** Unlike the time of modification, {@code ctime} cannot be set back. */
    private static final String VERSION =
            FileSystems.getDefault().supportedFileAttributeViews().contains("unix")
                    ? "unix:size,lastModifiedTime,ctime,ino"
                    : "size,lastModifiedTime";

    private record Seen(Map<String, Object> version, String digest) {}

    private final Function<String, Path> disk;
    private final Predicate<String> isLeftOut;
    private final List<Path> folders = new ArrayList<>();
    private Map<Path, Seen> seen = Map.of();

    /** @param isLeftOut whether a path on the node is not even looked at */
    OutsideFiles(Function<String, Path> disk, Predicate<String> isLeftOut) {
        this.disk = disk;
        this.isLeftOut = isLeftOut;
    }

    /** The local paths that a property names. */
    static List<String> namedBy(String name, String value, PropertyResolver placeholders) {
        String flat = Names.flat(name);
        boolean path = NAMES_A_PATH.matcher(flat).matches();
        if (!path && !MAY_NAME_FILES.matcher(flat).matches()) {
            return List.of();
        }
        return Stream.of(placeholders.resolvePlaceholders(value).split(","))
                .map(item -> item.strip().replaceFirst("^jar:(file:.*?)!/.*", "$1"))
                .filter(item -> item.startsWith("file:") || (path && !item.isEmpty() && !item.matches("\\w\\w+:.*")))
                .toList();
    }

    /** A location without its scheme, in one spelling. */
    static String path(String location) {
        return StringUtils.cleanPath(location.replaceFirst("^file:(//(?=/))?", ""))
                .replaceFirst("^\\./", "");
    }

    /**
     * The digest of each file, by its path on the node. A path that is neither a file nor a folder is taken as the start
     * of names, as a template prefix, a message bundle's base name and a pattern are.
     */
    Map<String, String> digests(Iterable<String> paths) throws IOException {
        Map<String, String> digests = new TreeMap<>();
        Map<Path, Seen> now = new HashMap<>();
        folders.clear();
        for (String path : paths) {
            String start = path.replaceFirst("[*?].*", "");
            String folderName = start.substring(0, start.lastIndexOf('/') + 1);
            Path folder = disk.apply(folderName);
            Function<Path, String> name = file ->
                    folderName + StringUtils.cleanPath(folder.relativize(file).toString());
            for (Path file :
                    filesIn(folder, start.substring(folderName.length()), each -> isLeftOut.test(name.apply(each)))) {
                Map<String, Object> version = Files.readAttributes(file, VERSION);
                Seen before = seen.get(file);
                Seen current =
                        before != null && before.version.equals(version) ? before : new Seen(version, digest(file));
                now.put(file, current);
                digests.put(name.apply(file), current.digest);
            }
        }
        seen = now;
        return digests;
    }

    /** Those that the latest {@link #digests} covered whole. */
    List<Path> folders() {
        return List.copyOf(folders);
    }

    /** Spring would serve what a pipe gives, and that cannot be measured. */
    private static String digest(Path file) throws IOException {
        return Files.isRegularFile(file) ? NamedDigest.sha256(file).toString() : "not a regular file";
    }

    private List<Path> filesIn(Path folder, String start, Predicate<Path> skipped) throws IOException {
        List<Path> roots = List.of(folder.resolve(start));
        if (Files.notExists(roots.get(0))) {
            if (!Files.isDirectory(folder)) {
                return List.of();
            }
            try (Stream<Path> entries = Files.list(folder)) {
                roots = entries.filter(entry -> entry.getFileName().toString().startsWith(start))
                        .toList();
            }
        }
        List<Path> files = new ArrayList<>();
        var visitor = new SimpleFileVisitor<Path>() {
            @Override
            public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
                if (skipped.test(inner)) {
                    return FileVisitResult.SKIP_SUBTREE;
                }
                folders.add(inner);
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                // Only a link that leads nowhere is still a link here.
                if (!attributes.isSymbolicLink() && !skipped.test(file)) {
                    files.add(file);
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
                return skipped.test(file) ? FileVisitResult.CONTINUE : super.visitFileFailed(file, e);
            }
        };
        for (Path root : roots) {
            Files.walkFileTree(root, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, visitor);
        }
        return withoutVolumeCopies(folder, files);
    }

    /** Kubernetes keeps a volume's files in folders such as "..2027_01_02", and links to them. Each counts once. */
    private static List<Path> withoutVolumeCopies(Path folder, List<Path> files) throws IOException {
        Map<Boolean, List<Path>> byHidden = files.stream()
                .collect(Collectors.partitioningBy(file -> ("/" + folder.relativize(file)).contains("/..")));
        List<Path> hidden = byHidden.getOrDefault(true, List.of());
        List<Path> kept = new ArrayList<>(byHidden.getOrDefault(false, List.of()));
        Set<Path> linked = new HashSet<>();
        for (Path file : hidden.isEmpty() ? hidden : kept) {
            linked.add(file.toRealPath());
        }
        for (Path file : hidden) {
            if (!linked.contains(file.toRealPath())) {
                kept.add(file);
            }
        }
        return kept;
    }
}
