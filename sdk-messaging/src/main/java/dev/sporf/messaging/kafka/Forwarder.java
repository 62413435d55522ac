package dev.sporf.messaging.kafka;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sporf.SignQueue;
import dev.sporf.internal.threads.Daemons;
import dev.sporf.internal.threads.Faults;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * The thread that hands the backlog to Kafka, each record once it has its signature. It is not the
 * signing thread, so a record that is passed on keeps its place without touching the key.
 *
 * <p>Each record is a task that its sender gives to a standard executor. Tracing agents know those,
 * and carry the sender's trace over to the call of Kafka's {@code send}, where they look for it.
 */
final class Forwarder {
    private static final System.Logger LOG = System.getLogger(SigningProducer.class.getName());

    /** Made beforehand, because it is needed when memory has run out. */
    private final KafkaException notQueued = new KafkaException("send threw, so the record is not sent");

    private final Backlog backlog;
    private final Producer<byte[], byte[]> producer;
    private final SignQueue signer;
    private final long deliveryTimeoutNanos;
    private final Backoff backoff;
    private final ThreadPoolExecutor executor;
    private volatile @Nullable Thread thread;

    /** Kafka's I/O thread, known from its first callback. */
    private volatile @Nullable Thread network;

    private boolean keyIsAway;

    Forwarder(Backlog backlog, Producer<byte[], byte[]> producer, SignQueue signer, AbstractConfig config) {
        this.backlog = backlog;
        this.producer = producer;
        this.signer = signer;
        deliveryTimeoutNanos = MILLISECONDS.toNanos(config.getInt(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG));
        backoff = Backoff.of(config);
        executor = new ThreadPoolExecutor(1, 1, 0, MILLISECONDS, new Tasks(), this::newThread);
        executor.prestartCoreThread();
    }

    private Thread newThread(Runnable work) {
        Thread created = Daemons.create("kafka-forwarder", work);
        thread = created;
        return created;
    }

    /** Waits for room, numbers the record, and starts to sign it. If this returns, the record gets its answer. */
    void submit(Outgoing record, long timeoutNanos) {
        Runnable task = new Task(record);
        backlog.add(record, timeoutNanos, () -> {
            record.transaction.checkAcceptsRecords();
            record.number();
            try {
                executor.execute(task);
            } catch (Throwable e) {
                record.cancel(notQueued); // The task may be queued all the same.
                throw e;
            }
        });
        record.sign(signer);
    }

    /** Call this once the backlog is closed. The thread finishes that, and closes the signer, which may wait for the key. */
    synchronized void shutDown() {
        if (!executor.isShutdown()) {
            executor.execute(signer::close);
            executor.shutdown();
        }
    }

    /** Whether this is a thread that records need in order to move, and so must not wait for them. */
    boolean isInCallback() {
        return isCurrentThread() || Thread.currentThread().equals(network);
    }

    boolean isCurrentThread() {
        return Thread.currentThread().equals(thread);
    }

    /** Not a lambda, to which some agents cannot attach a trace. */
    private final class Task implements Runnable {
        private final Outgoing record;

        Task(Outgoing record) {
            this.record = record;
        }

        @Override
        public void run() {
            try {
                Faults.keepReserve();
                forward(record);
            } catch (Throwable e) {
                fail(e);
            } finally {
                backlog.finished(record);
            }
        }

        private void fail(Throwable cause) {
            while (true) {
                try {
                    Exception failure = cause instanceof Exception exception ? exception : new KafkaException(cause);
                    record.transaction.recordFailed(failure);
                    record.acknowledgement.fail(failure);
                    return;
                } catch (OutOfMemoryError e) {
                    Faults.relieve();
                }
            }
        }
    }

    /** Keeps the one thread alive when there is no memory to wait in. A new one could start with a later record. */
    private static final class Tasks extends LinkedBlockingQueue<Runnable> {
        private static final long serialVersionUID = 1;

        @Override
        public Runnable take() throws InterruptedException {
            while (true) {
                try {
                    return super.take();
                } catch (OutOfMemoryError e) {
                    Faults.relieve();
                }
            }
        }
    }

    private void forward(Outgoing record) {
        Header signature = record.needsSignature() ? awaitSignature(record) : null;
        record.throwIfCancelled();
        // Kafka keeps the callback until the broker answers, so it must not hold the record's bytes.
        Acknowledgement acknowledgement = record.acknowledgement;
        var unused = producer.send(record.toKafka(signature), (metadata, failure) -> {
            if (network == null && !isCurrentThread()) {
                network = Thread.currentThread();
            }
            acknowledgement.answer(metadata, failure);
        });
    }

    /** While the key is away only the oldest record asks for it. Once it is back, all that failed go as one batch. */
    private Header awaitSignature(Outgoing record) {
        Throwable failure = null;
        for (int failures = 0; ; failures++) {
            try {
                if (failures > 0) {
                    // Nothing but a cancellation can end an attempt that is not started, so this is a pause.
                    record.renew().await(Math.min(backoff.nanos(failures), timeLeft(record)));
                    if (timeLeft(record) > 0) {
                        record.sign(signer);
                    }
                }
                Header signature = record.signing().await(timeLeft(record));
                if (signature == null) {
                    String late = "the record was not signed within delivery.timeout.ms: ";
                    throw failure == null
                            ? new TimeoutException(late + "the key did not answer")
                            : new TimeoutException(late + failure, failure);
                }
                if (failures > 0) {
                    signAgainWhatFailed();
                }
                return signature;
            } catch (ExecutionException e) {
                record.throwIfCancelled();
                failure = Objects.requireNonNullElse(e.getCause(), e);
                if (!keyIsAway) {
                    keyIsAway = true;
                    Faults.warn(LOG, "signing failed; records wait for up to delivery.timeout.ms", failure);
                }
            }
        }
    }

    private long timeLeft(Outgoing record) {
        return deliveryTimeoutNanos - (System.nanoTime() - record.acceptedAt);
    }

    private void signAgainWhatFailed() {
        keyIsAway = false;
        for (Outgoing waiting : backlog.snapshot()) {
            if (waiting.signing().isCompletedExceptionally() && !waiting.renew().isDone()) {
                waiting.sign(signer);
            }
        }
    }
}
