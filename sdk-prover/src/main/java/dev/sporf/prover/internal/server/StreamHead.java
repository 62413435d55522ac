package dev.sporf.prover.internal.server;

import java.util.Map;

/** The headers of a stream, as {@link ResponseProver#prove} gives them, and the tree that makes its frames. */
public record StreamHead(Map<String, String> headers, StreamTree tree) {}
