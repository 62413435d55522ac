package dev.sporf.prover;

import dev.sporf.prover.internal.node.Routes;

/**
 * A request to one of Sporf's own endpoints.
 *
 * @param body its first {@link #READ_LIMIT} bytes; only a POST needs them
 */
public record EndpointCall(RequestHead head, byte[] body) {
    /** Where the endpoints are, below the application's root. */
    public static final String BASE = Routes.BASE;

    /** The most bytes of a body that are worth reading. A body that reaches this length is refused. */
    public static final int READ_LIMIT = Routes.MAX_BODY + 1;
}
