package dev.sporf.jmh;

import dev.sporf.KeyRing;
import dev.sporf.RemoteKey;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.VerificationException;
import dev.sporf.Verifier;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A queue with its own thread and default settings, whose key is in memory or takes 10 ms a call. */
@State(Scope.Thread)
public class SlowSigning {
    /** Several times a queue's capacity, so that the queue cannot hide the wait by buffering. */
    static final int MESSAGES = 512 * Workload.BATCH;

    private static final long CALL_MILLIS = 10;

    private final Workload workload = new Workload();
    private final SigningKey key = SigningKey.generate();
    private final SignQueue local = SignQueue.builder(key, Workload.CONTEXT).build();
    private final SignQueue remote =
            SignQueue.builder(slow(key), Workload.CONTEXT).build();

    void local() throws VerificationException {
        signAll(local);
    }

    void remote() throws VerificationException {
        signAll(remote);
    }

    @TearDown(Level.Trial)
    public void close() {
        local.close();
        remote.close();
    }

    private static SigningKey slow(SigningKey key) {
        return RemoteKey.builder(key.verifyingKey(), data -> {
                    Thread.sleep(CALL_MILLIS);
                    return key.sign(data);
                })
                .build();
    }

    /** Answers come in order, so the last one ends the run. It must verify, and none may have failed. */
    private void signAll(SignQueue queue) throws VerificationException {
        for (int i = 1; i < MESSAGES; i++) {
            var unused = queue.submit(workload.messages[i % Workload.BATCH]);
        }
        CompletableFuture<byte[]> last = queue.submit(workload.messages[0]);
        Verifier.of(KeyRing.of(key.verifyingKey()), Workload.CONTEXT).verify(workload.messages[0], last.join());
        if (queue.stats().failed() > 0) {
            throw new IllegalStateException("some messages were not signed: " + queue.stats());
        }
    }
}
