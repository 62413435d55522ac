package dev.sporf.messaging.kafka;

import java.time.Duration;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer does with the records that it does not accept.
 *
 * @param quarantine takes a record that has made its partition wait for {@code patience}. Without one, it waits on
 */
record Disposal(
        RejectionHandler handler,
        Predicate<String> reportOnly,
        @Nullable RejectionHandler quarantine,
        Duration patience) {

    void report(Rejection rejection) {
        give(handler, rejection);
    }

    /** Returns whether the quarantine took the record. */
    boolean tryQuarantine(Rejection rejection, Duration waited) {
        if (quarantine == null || waited.compareTo(patience) < 0) {
            return false;
        }
        give(quarantine, rejection);
        return true;
    }

    private static void give(RejectionHandler taker, Rejection rejection) {
        try {
            taker.rejected(rejection);
        } catch (RuntimeException e) {
            throw new UnhandledRejectionException(rejection, e);
        }
    }
}
