package dev.sporf.prover;

import java.time.Duration;
import java.util.Optional;

/** A snapshot of a prover's counters. The two durations are empty until the first quote. */
public record ProverStats(
        long signed,
        long followUpOnly,
        long staticFiles,
        long unproved,
        int poolLevel,
        Optional<Duration> quoteTime,
        Optional<Duration> epochAge) {}
