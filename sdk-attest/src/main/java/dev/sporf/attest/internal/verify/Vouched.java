package dev.sporf.attest.internal.verify;

import dev.sporf.attest.internal.wire.Epoch;

/** A good epoch that stands behind a response, and whether a software attester quoted it, its time or the client's. */
public record Vouched(Epoch epoch, boolean software) {}
