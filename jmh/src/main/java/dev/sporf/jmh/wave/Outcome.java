package dev.sporf.jmh.wave;

import dev.sporf.Scheme;

/**
 * What one replay measured after its warm-up.
 *
 * @param load the messages that arrive each second
 * @param overloaded whether the verifier was still falling behind at the end
 * @param watched the share of messages whose reader was logged in when they arrived
 * @param checks the public-key operations each second
 * @param busy the share of the time that the verifier worked
 */
record Outcome(
        Scheme scheme,
        int load,
        boolean overloaded,
        double p50Millis,
        double p90Millis,
        double p99Millis,
        double watched,
        double checks,
        double busy) {

    boolean holds(double p99LimitMillis) {
        return !overloaded && p99Millis <= p99LimitMillis;
    }
}
