package dev.sporf.messaging.kafka;

/**
 * Receives the records that do not verify. It runs inside {@code poll}, in offset order for each
 * partition, and must not call that consumer, except for {@code wakeup}. One that is shared between
 * consumers must be thread-safe.
 */
@FunctionalInterface
public interface RejectionHandler {
    /**
     * Deals with a record. Returning lets the consumer move past it. Throwing stops its partition
     * there: {@code poll} throws {@link UnhandledRejectionException}, and later judges the record
     * afresh. Like any record, a rejected one comes again if its offset is not committed.
     */
    void rejected(Rejection rejection);
}
