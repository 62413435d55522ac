package dev.sporf.attest.internal.server;

import dev.sporf.attest.internal.node.Routes;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How clients see the application.
 *
 * @param origin in lower case and without a default port; null if each request's own is used
 * @param basePath the application's public path: empty, or with a "/" in front and none behind
 * @param contentTypes gives the Content-Type that the container sends for a file name
 */
public record Site(@Nullable String origin, String basePath, Function<String, @Nullable String> contentTypes) {
    /** The public path of the endpoints. */
    public String endpoint() {
        return basePath + Routes.BASE;
    }
}
