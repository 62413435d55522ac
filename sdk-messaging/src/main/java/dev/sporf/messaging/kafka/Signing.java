package dev.sporf.messaging.kafka;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.sporf.OutgoingMessage;
import dev.sporf.SignQueue;
import dev.sporf.SigningException;
import dev.sporf.internal.threads.Faults;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** One attempt to get a record its signature header. Thread-safe. */
final class Signing extends CompletableFuture<Header> {
    /** Hashes the record on this thread. Whatever goes wrong, an {@link Error} too, becomes the attempt's outcome. */
    void start(SignQueue signer, Coverage coverage, Stamp stamp, Serialized content, Header[] covered, String channel) {
        try {
            signer.submit(new OutgoingMessage() {
                private byte @Nullable [] preamble;

                @Override
                public byte[] message() {
                    byte[] message = coverage.message(
                            stamp, Coverage.wrap(content.key()), Coverage.wrap(content.value()), covered);
                    preamble = Arrays.copyOf(message, coverage.preambleLength());
                    return message;
                }

                @Override
                public String channel() {
                    return channel;
                }

                @Override
                public void signed(byte[] signature) {
                    finish(preamble, signature);
                }

                @Override
                public void failed(SigningException failure) {
                    Faults.fail(Signing.this, failure);
                }
            });
        } catch (Throwable e) {
            Faults.fail(this, e);
        }
    }

    private void finish(byte @Nullable [] preamble, byte[] signature) {
        try {
            int length = Objects.requireNonNull(preamble).length;
            byte[] value = Arrays.copyOf(preamble, length + signature.length);
            System.arraycopy(signature, 0, value, length, signature.length);
            complete(new RecordHeader(Coverage.HEADER, value));
        } catch (Throwable e) {
            Faults.fail(this, e);
        }
    }

    /** Returns null if there is no outcome in time. */
    @Nullable
    Header await(long nanos) throws ExecutionException {
        long start = System.nanoTime();
        while (true) {
            try {
                return get(nanos - (System.nanoTime() - start), NANOSECONDS);
            } catch (TimeoutException e) {
                return null;
            } catch (InterruptedException e) {
                // Only a callback can have interrupted the forwarder, and this record is not its business.
            }
        }
    }
}
