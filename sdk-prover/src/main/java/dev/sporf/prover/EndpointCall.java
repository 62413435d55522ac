package dev.sporf.prover;

import dev.sporf.prover.internal.node.Routes;

/**
 * A request to one of Sporf's own endpoints.
 *
 * @param body no more of it than {@link Prover#bytesToRead} asks for
 */
public record EndpointCall(RequestHead head, byte[] body) {
    /** Where the endpoints are, below the application's root. */
    public static final String BASE = Routes.BASE;
}
