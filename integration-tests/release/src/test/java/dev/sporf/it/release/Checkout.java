package dev.sporf.it.release;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The files of the checkout under test. */
final class Checkout {
    static final Path ROOT = Path.of(System.getProperty("sporf.root"));

    private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java\\R(.*?)^ *```");
    private static final Pattern CODE = Pattern.compile("(?s)```.*?```|`[^`]+`");

    /** A block of Java in the manual, which starts at {@code line} of {@code page}. */
    record Example(String page, long line, String code) {
        boolean isModule() {
            return code.startsWith("module ");
        }
    }

    private Checkout() {}

    static String read(String path) {
        try {
            return Files.readString(ROOT.resolve(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The README and all of docs/. */
    static List<String> pages() throws IOException {
        try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of(ROOT.resolve("README.md")), docs.sorted())
                    .map(file -> ROOT.relativize(file).toString())
                    .filter(name -> name.endsWith(".md"))
                    .toList();
        }
    }

    /** The names that the pages for users show as code. */
    static Set<String> shownNames() throws IOException {
        return pages().stream()
                .filter(page -> !page.startsWith("docs/contributing/"))
                .flatMap(page -> namesIn(read(page)).stream())
                .collect(toSet());
    }

    static Set<String> namesIn(String markdown) {
        return CODE.matcher(markdown)
                .results()
                .flatMap(code -> Stream.of(code.group().split("[^\\w-]+", -1)))
                .collect(toSet());
    }

    static Stream<Example> examples(String page) {
        String text = read(page);
        return JAVA_BLOCK
                .matcher(text)
                .results()
                .map(block -> new Example(
                        page, text.substring(0, block.start(1)).lines().count() + 1, block.group(1)));
    }
}
