package dev.sporf;

import dev.sporf.internal.threads.Chain;
import dev.sporf.internal.threads.Faults;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A message inside a {@link VerifyQueue}. Its path was followed when it arrived, so all that
 * remains of it is the seal that it depends on, and where its answer goes. The queue's lock guards
 * the mutable fields until the message is decided; after that they do not change.
 */
abstract class Unverified extends Chain.Link<Unverified> {
    static final System.Logger LOG = System.getLogger(VerifyQueue.class.getName());

    /** About what this object, its future and its handle take. */
    private static final int OWN_BYTES = 120;

    /** The memory that this message keeps alive. */
    final long weight;

    /** Null if the signature could not be read. */
    @Nullable
    Seal seal;

    /** Set if the message is rejected whatever its seal turns out to be. */
    @Nullable
    VerificationException refusal;

    boolean spliceHolds;
    boolean forced;

    /** Only the working thread uses this. */
    boolean answered;

    /** Neighbours among the messages that wait for the same seal. */
    @Nullable
    Unverified previous;

    @Nullable
    Unverified next;

    private Unverified(long callersBytes) {
        weight = OWN_BYTES + callersBytes;
    }

    /** The seal whose check this message still needs, if any. */
    @Nullable
    Seal awaited() {
        return refusal == null && seal != null && seal.state == Seal.State.UNCHECKED ? seal : null;
    }

    /** Never throws. */
    abstract void verified(VerifyingKey author);

    /** Never throws. */
    abstract void rejected(VerificationException failure);

    static final class WithFuture extends Unverified {
        final CompletableFuture<VerifyingKey> future = new CompletableFuture<>();

        WithFuture() {
            super(0);
        }

        @Override
        void verified(VerifyingKey author) {
            Faults.complete(future, author);
        }

        @Override
        void rejected(VerificationException failure) {
            Faults.fail(future, failure);
        }
    }

    static final class WithCallback extends Unverified {
        /** The entry in the table by which {@code force} finds a message. */
        private static final int LOOKUP_BYTES = 64;

        final IncomingMessage message;

        /** The caller's object presumably holds its arrays, so their {@code length} counts as the queue's. */
        WithCallback(IncomingMessage message, long length) {
            super(LOOKUP_BYTES + length);
            this.message = message;
        }

        @Override
        void verified(VerifyingKey author) {
            try {
                message.verified(author);
            } catch (Throwable e) {
                Faults.warn(LOG, "IncomingMessage.verified threw", e);
            }
        }

        @Override
        void rejected(VerificationException failure) {
            try {
                message.rejected(failure);
            } catch (Throwable e) {
                Faults.warn(LOG, "IncomingMessage.rejected threw", e);
            }
        }
    }
}
