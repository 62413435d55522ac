package dev.sporf.share.internal.http;

import dev.sporf.internal.rate.RateLimit;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Op;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Bounds what one network can make a server do: the threads that it holds, and the rate of its calls. A download makes
 * calls for blocks as fast as its link allows, so those count towards the rate only when they are refused. Thread-safe.
 */
public final class CallLimits {
    /** Four of the widest windows, and a third of a container's usual threads. */
    static final int AT_ONCE = 64;

    static final int PER_SECOND = 500;

    /** To find a proof bad, a server may have locked a window of blocks again. */
    static final int BAD_PROOF_CALLS = 50;

    private final RateLimit rate;
    private final Map<String, Integer> open = new HashMap<>();

    public CallLimits(LongSupplier nanoTime) {
        rate = new RateLimit(PER_SECOND, nanoTime);
    }

    /** Comes before the request's body is read, since a slow sender holds a thread too. */
    Visit enter(String remoteAddress) throws Failure {
        String network = Addresses.parse(remoteAddress).map(Addresses::network).orElse(remoteAddress);
        synchronized (open) {
            if (open.getOrDefault(network, 0) == AT_ONCE) {
                throw Failure.Code.THROTTLED.because("this address has " + AT_ONCE + " calls open already");
            }
            open.merge(network, 1, Integer::sum);
        }
        return new Visit(network);
    }

    /** One call's stay. */
    final class Visit implements AutoCloseable {
        private final String network;
        private boolean admitted;

        private Visit(String network) {
            this.network = network;
        }

        void admit(Op op) throws Failure {
            boolean forBlock = op == Op.BLOCK || op == Op.LOCKED_BLOCK || op == Op.ACK;
            if (!rate.allows(network, forBlock ? 0 : 1)) {
                throw Failure.Code.THROTTLED.because("too many calls from this address");
            }
            admitted = true;
        }

        /** Only a call that was admitted may add to a debt, which bounds it. */
        void refused(Failure failure) {
            if (admitted) {
                rate.charge(network, failure.code == Failure.Code.BAD_PROOF ? BAD_PROOF_CALLS : 1);
            }
        }

        @Override
        public void close() {
            synchronized (open) {
                open.computeIfPresent(network, (unused, count) -> count == 1 ? null : count - 1);
            }
        }
    }
}
