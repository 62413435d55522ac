package dev.sporf.prover.internal.node;

import dev.sporf.internal.memory.Budget;
import dev.sporf.internal.memory.Charge;
import dev.sporf.internal.rate.RateLimit;
import dev.sporf.prover.EndpointCall;
import dev.sporf.prover.internal.node.Limits.Share;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The way in to the endpoints, which need no login. A call is counted against its client's rate and charged before any
 * work is done for it, and stays charged until its reply has left. Thread-safe.
 *
 * <p>A call that cannot be answered at once also keeps its request open, which costs the HTTP server far more than it
 * costs Sporf. So those are counted too. One that is turned away finds its proof ready when it asks again.
 */
public final class Admission {
    private static final int CALL_WEIGHT = 1024;

    /** A ticket of about 70 bytes gets a seat in a waiting room, with its futures. */
    private static final int WEIGHT_OF_BODY_BYTE = 8;

    /** A socket takes this much at once, so only a longer reply can be kept open by a slow reader. */
    private static final int SMALL_REPLY = 32 << 10;

    private static final Admitted BUSY = Admitted.free(EndpointReply.BUSY);
    private static final Admitted TOO_OFTEN = Admitted.free(
            EndpointReply.error(429, "too many requests from this address").with("Retry-After", "1"));

    private final RateLimit rate;
    private final Budget memory;
    private final Budget openRequests;
    private final Downloads downloads;

    public Admission(Limits limits) {
        this.rate = new RateLimit(limits.rate(), System::nanoTime);
        this.memory = new Budget(limits.bytes(Share.CALLS));
        this.openRequests = new Budget(limits.openRequests());
        this.downloads = new Downloads(limits.bytes(Share.DOWNLOADS), limits.openRequests() / 4);
    }

    /** Whether a call may stay for long. Those that do leave half of the room to the calls that wait for one quote. */
    public boolean mayLinger() {
        return memory.isHalfFree() && openRequests.isHalfFree();
    }

    public CompletableFuture<Admitted> answer(
            EndpointCall call, Function<EndpointCall, CompletableFuture<EndpointReply>> endpoints) {
        // A balancer takes a node that refuses this out of service, which would move the load to the others.
        if (call.head().path().endsWith(Routes.BASE + "health")) {
            return endpoints.apply(call).thenApply(Admitted::free);
        }
        if (!rate.allows(call.client())) {
            return CompletableFuture.completedFuture(TOO_OFTEN);
        }
        return new Visit(call).answer(endpoints);
    }

    private final class Visit {
        private final EndpointCall call;
        private final boolean isPost;
        private final Charge bytes = new Charge(memory);
        private final Charge request = new Charge(openRequests);

        Visit(EndpointCall call) {
            this.call = call;
            this.isPost = call.body().length > 0;
        }

        @SuppressWarnings("FutureReturnValueIgnored") // It only gives back room.
        CompletableFuture<Admitted> answer(Function<EndpointCall, CompletableFuture<EndpointReply>> endpoints) {
            if (!bytes.growTo(CALL_WEIGHT + (long) WEIGHT_OF_BODY_BYTE * call.body().length)) {
                return CompletableFuture.completedFuture(BUSY);
            }
            CompletableFuture<EndpointReply> reply = CompletableFuture.completedFuture(call)
                    .thenCompose(endpoints)
                    .exceptionally(EndpointReply::failure);
            if (!reply.isDone() && !request.growTo(1)) {
                reply.whenComplete((unsent, failure) -> leave());
                return CompletableFuture.completedFuture(BUSY);
            }
            return reply.thenApply(this::admit).exceptionally(noMemory -> refuse());
        }

        private Admitted admit(EndpointReply reply) {
            int length = reply.body().length;
            if (isPost || length <= SMALL_REPLY) {
                boolean fits = bytes.growTo(length) && (length <= SMALL_REPLY || request.growTo(1));
                return fits ? new Admitted(reply, this::leave) : refuse();
            }
            leave();
            return downloads.admit(reply, call.client()).orElse(BUSY);
        }

        private Admitted refuse() {
            leave();
            return BUSY;
        }

        private void leave() {
            bytes.close();
            request.close();
        }
    }
}
