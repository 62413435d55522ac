package dev.sporf.jmh;

import dev.sporf.KeyRing;
import dev.sporf.Scheme;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.VerificationException;
import dev.sporf.Verifier;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Signing on one thread, from a message's bytes to its encoded signature. Trees roll over as usual. */
@State(Scope.Thread)
public class Signing {
    private final Workload workload = new Workload();
    private final SigningKey key = SigningKey.generate();
    private final SignQueue merkle = queue(Scheme.MERKLE);
    private final SignQueue spliced = queue(Scheme.SPLICED);
    private byte[][] latest = {};

    void merkle() {
        latest = workload.sign(merkle);
    }

    void spliced() {
        latest = workload.sign(spliced);
    }

    /** Fails the run unless a sample of the last batch verifies. */
    @TearDown(Level.Trial)
    public void checkSample() throws VerificationException {
        Verifier verifier = Verifier.of(KeyRing.of(key.verifyingKey()), Workload.CONTEXT);
        for (int i = 0; i < Workload.BATCH; i += 31) {
            verifier.verify(workload.messages[i], latest[i]);
        }
    }

    private SignQueue queue(Scheme scheme) {
        return SignQueue.builder(key, Workload.CONTEXT).scheme(scheme).manual().build();
    }
}
