package dev.sporf.cryptoserver.internal.server;

import dev.sporf.cryptoserver.internal.backend.Quota;
import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerStreamTracer;
import io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * Bounds what each client's calls hold outside the queue: half-sent requests and unread replies. A call
 * counts, with its bytes in both directions, until its reply has left or it is cancelled. The bounds are
 * multiples of the queue's, so that a client which only fills its queue meets neither. Thread-safe.
 */
final class OpenCalls extends ServerStreamTracer.Factory {
    static final long BYTES_PER_PLACE = 16 << 10;

    private static final int CALLS_PER_PLACE = 2;

    final int limit;

    private final Quota calls;
    private final Quota bytes;

    OpenCalls(int queuePlaces) {
        limit = CALLS_PER_PLACE * queuePlaces;
        calls = new Quota(limit, "open calls");
        bytes = new Quota(BYTES_PER_PLACE * queuePlaces, "bytes in open calls");
    }

    @Override
    public ServerStreamTracer newServerStreamTracer(String method, Metadata headers) {
        return new Meter();
    }

    /** One call's share. */
    final class Meter extends ServerStreamTracer {
        static final Context.Key<Meter> CURRENT = Context.key("meter");

        /** Null before the call is admitted, and after its end. No byte is read before it is admitted. */
        private @Nullable String client;

        private long held;

        @Override
        public Context filterContext(Context context) {
            return context.withValue(CURRENT, this);
        }

        /** Throws if the client has no room. The server's executor is direct, so the call cannot have ended. */
        synchronized void admit(String caller) {
            bytes.take(caller, 0);
            calls.take(caller, 1);
            client = caller;
        }

        /** Called as each piece arrives. If it throws, gRPC ends the call as it does one that is too large. */
        @Override
        public synchronized void inboundWireSize(long more) {
            if (client != null) {
                bytes.take(client, more);
                held += more;
            }
        }

        /** A reply cannot be refused. Its call had places in the queue, so that bounds the excess. */
        @Override
        public synchronized void outboundWireSize(long more) {
            if (client != null) {
                bytes.add(client, more);
                held += more;
            }
        }

        @Override
        public synchronized void streamClosed(Status status) {
            if (client != null) {
                calls.add(client, -1);
                bytes.add(client, -held);
                client = null;
            }
        }
    }
}
