package dev.sporf.prover.internal.node;

/** A client that does not read keeps its reply in memory, so large replies share a budget. Thread-safe. */
public final class ReplyBudget {
    private static final int LARGE = 64 << 10;

    private long left;

    public ReplyBudget() {
        this(128 << 20);
    }

    public ReplyBudget(long bytes) {
        this.left = bytes;
    }

    /** What to send: the reply, or a 503 if there is no room. Release that when its write has ended, in any way. */
    public EndpointReply admit(EndpointReply reply) {
        int charge = charge(reply);
        return charge == 0 || take(charge) ? reply : EndpointReply.error(503, "too busy; ask again");
    }

    public void release(EndpointReply admitted) {
        int charge = charge(admitted);
        if (charge > 0) {
            give(charge);
        }
    }

    private synchronized boolean take(int bytes) {
        if (bytes > left) {
            return false;
        }
        left -= bytes;
        return true;
    }

    private synchronized void give(int bytes) {
        left += bytes;
    }

    private static int charge(EndpointReply reply) {
        return reply.body().length > LARGE ? reply.body().length : 0;
    }
}
