package dev.sporf.prover.internal.server;

import java.util.concurrent.atomic.LongAdder;

/** Responses, by the proof that they got. Each is counted once. */
final class Counters {
    final LongAdder signed = new LongAdder();
    final LongAdder followUpOnly = new LongAdder();
    final LongAdder staticFiles = new LongAdder();
    final LongAdder unproved = new LongAdder();
}
