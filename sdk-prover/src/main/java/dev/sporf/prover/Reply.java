package dev.sporf.prover;

import dev.sporf.prover.internal.node.EndpointReply;
import dev.sporf.prover.internal.node.ReplyBudget;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * An answer that the prover gives in the application's place. Send it as it is, but with no body to a HEAD, and close it when the write has ended in any way.
 *
 * <p>A client that does not read keeps its reply in memory. Large replies that are open therefore share 128 MiB, and
 * one that finds no room is a 503 instead. Thread-safe.
 */
public final class Reply implements AutoCloseable {
    private final EndpointReply admitted;
    private final ReplyBudget budget;
    private final AtomicBoolean closed = new AtomicBoolean();

    Reply(EndpointReply admitted, ReplyBudget budget) {
        this.admitted = admitted;
        this.budget = budget;
    }

    public int status() {
        return admitted.status();
    }

    /** One line for each name. The length is left to the server. */
    public Map<String, String> headers() {
        return Collections.unmodifiableMap(admitted.headers());
    }

    /** Empty for a 204 and a 304. Other replies may share the array, so do not change it. */
    public byte[] body() {
        return admitted.body();
    }

    /** Gives back this reply's share of the memory. A second call does nothing. */
    @Override
    public void close() {
        if (!closed.getAndSet(true)) {
            budget.release(admitted);
        }
    }
}
