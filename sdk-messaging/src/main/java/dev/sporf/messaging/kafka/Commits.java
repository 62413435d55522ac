package dev.sporf.messaging.kafka;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.clients.consumer.RetriableCommitFailedException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;

/**
 * Makes all of a consumer's commits, so that each carries its partition's history. That includes the
 * automatic ones, since Kafka's own would erase it. Not thread-safe.
 */
final class Commits {
    private static final System.Logger LOG = System.getLogger(VerifyingConsumer.class.getName());

    /** For the requests that the application did not ask for, and does not expect to wait for. */
    private static final Duration BRIEFLY = Duration.ofSeconds(5);

    private static final long CATCH_UP_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

    final Histories histories;
    final Duration defaultTimeout;

    private final Consumer<?, ?> consumer;
    private final java.util.function.Consumer<Map<TopicPartition, OffsetAndMetadata>> listener;
    private final boolean inGroup;
    private final boolean automatic;
    private final boolean startsAtLatest;
    private final long intervalNanos;
    private final Map<TopicPartition, Progress> progress = new HashMap<>();
    private long lastRound;

    /** How far the polls of one partition have come. */
    private static final class Progress {
        /** Kafka's position after the last poll, with the leader epoch that lets it detect a truncated log. */
        @Nullable
        OffsetAndMetadata next;

        /** One past the highest record that the application got or sought past, or 0. Only it may commit those. */
        long delivered;

        /** Whether it sought the end, and the next record is yet to show where that was. */
        boolean soughtEnd;

        /** One past the last record, if that was rejected and no commit is known to have passed it. */
        @Nullable
        OffsetAndMetadata pastRejected;
    }

    Commits(
            Consumer<?, ?> consumer,
            AbstractConfig config,
            java.util.function.Consumer<Map<TopicPartition, OffsetAndMetadata>> listener) {
        this.consumer = consumer;
        this.listener = listener;
        histories = new Histories(config.getInt(ConsumerConfig.MAX_POLL_RECORDS_CONFIG));
        defaultTimeout = Duration.ofMillis(config.getInt(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG));
        inGroup = isInGroup(config);
        automatic = inGroup && config.getBoolean(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG);
        startsAtLatest =
                config.getString(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG).equals("latest");
        intervalNanos = automatic
                ? MILLISECONDS.toNanos(Math.max(1, config.getInt(ConsumerConfig.AUTO_COMMIT_INTERVAL_MS_CONFIG)))
                : CATCH_UP_INTERVAL_NANOS;
        lastRound = System.nanoTime() - (automatic ? 0 : intervalNanos);
    }

    static boolean isInGroup(AbstractConfig config) {
        return config.getString(ConsumerConfig.GROUP_ID_CONFIG) != null;
    }

    /** Fetches the history of each assigned partition that has none yet. Throws {@link TimeoutException} if it cannot. */
    void loadHistories() {
        load(consumer.assignment(), BRIEFLY);
    }

    private void load(Collection<TopicPartition> partitions, Duration timeout) {
        histories.load(partitions, missing -> {
            try {
                return inGroup ? consumer.committed(missing, timeout) : Map.of();
            } catch (GroupAuthorizationException e) {
                return Map.of(); // A consumer that only assigns and seeks needs no right to its group.
            }
        });
    }

    /** A history that was never fetched would be erased by the commit. */
    private Map<TopicPartition, OffsetAndMetadata> withHistories(
            Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout) {
        if (!offsets.keySet().stream().allMatch(histories::isLoaded)) {
            Set<TopicPartition> owned = new HashSet<>(offsets.keySet());
            owned.retainAll(consumer.assignment());
            load(owned, timeout);
        }
        return histories.attach(offsets);
    }

    void sync(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout) {
        consumer.commitSync(withHistories(offsets, timeout), timeout);
        committed(Histories.detach(offsets));
    }

    void async(Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable OffsetCommitCallback callback) {
        Map<TopicPartition, OffsetAndMetadata> own = Histories.detach(offsets);
        OffsetCommitCallback done = (sent, failure) -> {
            if (failure == null) {
                committed(own);
            }
            if (callback != null) {
                callback.onComplete(own, failure);
            } else if (failure != null) {
                LOG.log(Level.WARNING, "the commit of " + own + " failed", failure);
            }
        };
        Map<TopicPartition, OffsetAndMetadata> complete;
        try {
            complete = withHistories(offsets, BRIEFLY);
        } catch (TimeoutException | WakeupException e) {
            if (e instanceof WakeupException) {
                consumer.wakeup(); // It is meant for the next call that blocks.
            }
            done.onComplete(own, new RetriableCommitFailedException(e));
            return;
        }
        consumer.commitAsync(complete, done);
    }

    private void committed(Map<TopicPartition, OffsetAndMetadata> offsets) {
        if (!offsets.isEmpty()) {
            listener.accept(offsets);
        }
    }

    /** What {@code commitSync()} commits: each position that is known. */
    Map<TopicPartition, OffsetAndMetadata> positions() {
        Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
        boolean woken = false;
        for (TopicPartition partition : consumer.assignment()) {
            try {
                long position = consumer.position(partition, Duration.ZERO);
                OffsetAndMetadata next = progress(partition).next;
                positions.put(
                        partition, next != null && next.offset() == position ? next : new OffsetAndMetadata(position));
            } catch (TimeoutException | InvalidOffsetException | WakeupException e) {
                woken |= e instanceof WakeupException; // Otherwise it has none yet, and poll reports why.
            }
        }
        if (woken) {
            consumer.wakeup();
        }
        return positions;
    }

    /**
     * Notes what a poll did with one partition.
     *
     * @param first the offset of the poll's first record
     * @param delivered one past the last record that the application gets, or 0
     * @param pastRejected one past the last record that was dealt with, if the handler took it
     */
    void polled(
            TopicPartition partition,
            OffsetAndMetadata next,
            long first,
            long delivered,
            @Nullable OffsetAndMetadata pastRejected) {
        Progress state = progress(partition);
        state.next = next;
        state.delivered = Math.max(state.delivered, Math.max(delivered, state.soughtEnd ? first : 0));
        state.soughtEnd = false;
        if (delivered > 0 || pastRejected != null) {
            state.pastRejected = inGroup && !automatic ? pastRejected : null;
        }
    }

    /** Returns a poll's {@code nextOffsets}, complete, since any producer may commit them in a transaction. */
    Map<TopicPartition, OffsetAndMetadata> offer(Map<TopicPartition, OffsetAndMetadata> next) {
        return inGroup ? histories.attach(next) : next;
    }

    /** A seek may mean that the application wants its rejected records again. */
    void moved(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> progress(partition).pastRejected = null);
    }

    void sought(TopicPartition partition, long offset) {
        Progress state = progress(partition);
        state.delivered = Math.max(state.delivered, offset);
    }

    void soughtEnd(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> progress(partition).soughtEnd = true);
    }

    void forget(Collection<TopicPartition> partitions) {
        progress.keySet().removeAll(new HashSet<>(partitions));
    }

    private Progress progress(TopicPartition partition) {
        return progress.computeIfAbsent(partition, unused -> new Progress());
    }

    /** Makes the commit that is due, and returns how long Kafka may be left to poll before the next. */
    long beforePoll() {
        if (!automatic && rejectedTails().isEmpty()) {
            return Long.MAX_VALUE;
        }
        long sinceLast = System.nanoTime() - lastRound;
        if (sinceLast < intervalNanos) {
            return intervalNanos - sinceLast;
        }
        if (automatic) {
            async(positions(), null);
        } else {
            quietly(() -> passRejected(BRIEFLY));
        }
        lastRound = System.nanoTime();
        return intervalNanos;
    }

    /** Makes the last automatic commit before partitions are given up. */
    void commitPositions(Duration timeout) {
        if (automatic) {
            quietly(() -> sync(positions(), timeout));
        }
    }

    /** Makes the last commit past rejected records, once the application has made its own. */
    void commitRejected(Duration timeout) {
        quietly(() -> passRejected(timeout));
    }

    /**
     * An application that commits after each record it gets, as Spring does, never passes rejected
     * records at the end of a partition, and the handler would get them again at each start. So we
     * do, once the broker says that everything delivered before them is committed.
     */
    private void passRejected(Duration timeout) {
        Map<TopicPartition, OffsetAndMetadata> tails = rejectedTails();
        if (tails.isEmpty()) {
            return;
        }
        Map<TopicPartition, OffsetAndMetadata> committed;
        try {
            committed = consumer.committed(tails.keySet(), timeout);
        } catch (GroupAuthorizationException e) {
            moved(tails.keySet());
            return;
        }
        Map<TopicPartition, OffsetAndMetadata> due = new HashMap<>();
        tails.forEach((partition, past) -> {
            OffsetAndMetadata commit = committed.get(partition);
            Progress state = progress(partition);
            if (commit != null && commit.offset() >= past.offset()) {
                state.pastRejected = null;
            } else if (commit != null && commit.offset() >= state.delivered) {
                due.put(partition, new OffsetAndMetadata(past.offset(), past.leaderEpoch(), commit.metadata()));
            } else if (commit == null && state.delivered == 0 && !startsAtLatest) {
                // With "latest", a first commit would change where an application that never commits starts.
                due.put(partition, past);
            }
        });
        if (!due.isEmpty()) {
            sync(due, timeout);
            moved(due.keySet());
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> rejectedTails() {
        Map<TopicPartition, OffsetAndMetadata> tails = new HashMap<>();
        progress.forEach((partition, state) -> {
            if (state.pastRejected != null) {
                tails.put(partition, state.pastRejected);
            }
        });
        return tails;
    }

    /** A commit that fails only means that records come again. A wake-up is kept for the application's own next call. */
    private void quietly(Runnable commit) {
        try {
            try {
                commit.run();
            } catch (WakeupException e) {
                try {
                    commit.run();
                } finally {
                    consumer.wakeup();
                }
            }
        } catch (KafkaException e) {
            LOG.log(Level.WARNING, "a commit failed, so some records may be read again", e);
        }
    }
}
