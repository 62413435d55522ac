package dev.sporf.prover.internal.server;

import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.prover.internal.node.Routes;
import dev.sporf.prover.internal.node.ServedPolicy;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How clients see the application.
 *
 * @param origin in lower case and without a default port; null if each request's own is used
 * @param basePath the application's public path: empty, or with a "/" in front and none behind
 * @param contentTypes gives the Content-Type that the server sends for a file name
 */
public record ServedSite(@Nullable String origin, String basePath, Function<String, @Nullable String> contentTypes) {
    /** The public path of the endpoints. */
    public String endpoint() {
        return basePath + Routes.BASE;
    }

    /** What a policy's entry must say in order to stand for this site. */
    ServedPolicy.Needs needs(boolean ownClock) {
        return new ServedPolicy.Needs(
                Role.WEB,
                entry -> entry.endpoint().equals(endpoint())
                        && (origin == null || entry.serves(WebOrigin.parse(origin)))
                        && (!ownClock || entry.ownClock()),
                "web entry with the endpoint " + endpoint() + (origin == null ? "" : " on " + origin)
                        + (ownClock ? " that sets ownClock" : ""),
                !ownClock);
    }
}
