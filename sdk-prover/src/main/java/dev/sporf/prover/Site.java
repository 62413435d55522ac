package dev.sporf.prover;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The application, as its server sees it.
 *
 * @param root the path at which it is served: empty, or with a "/" in front and none behind
 * @param loader the one that loads it; its jars and folders are measured, with the class path and the module path
 * @param contentTypes gives the Content-Type that the server sends for a static file's name, or null if it knows none
 */
public record Site(String root, ClassLoader loader, Function<String, @Nullable String> contentTypes) {
    public Site {
        if (!root.matches("(/.*[^/])?")) {
            throw new IllegalArgumentException("a site's root must be empty or like /shop, not " + root);
        }
    }
}
