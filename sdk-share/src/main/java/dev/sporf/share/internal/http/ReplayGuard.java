package dev.sporf.share.internal.http;

import dev.sporf.KeyId;
import dev.sporf.VerifyingKey;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.crypto.Secrets;
import dev.sporf.share.internal.wire.Call;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Signed;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Admits each signed call once. A challenge is its own record (a time and a MAC, under a key that dies
 * with the process), so strangers cost no memory, and nothing can be replayed after a restart. Counters
 * are remembered only for callers who have proved their key, and only while the challenge lives.
 * Thread-safe.
 */
public final class ReplayGuard {
    static final Duration CHALLENGE_LIFE = Duration.ofMinutes(2);
    static final int MAX_CHALLENGES_PER_KEY = 1024;

    private static final int MAX_CHALLENGES = 32_768;
    private static final int STAMP_BYTES = 16;

    private record Use(KeyId caller, ByteBuffer challenge) {}

    private record Counters(long since, BitSet used) {}

    private final KeyId self;
    private final LongSupplier nanoTime;
    private final long started;
    private final byte[] secret = Secrets.random(Secrets.BYTES);
    private final Map<Use, Counters> uses = new LinkedHashMap<>();
    private final Map<KeyId, Integer> usesPerKey = new HashMap<>();

    public ReplayGuard(KeyId self, LongSupplier nanoTime) {
        this.self = self;
        this.nanoTime = nanoTime;
        this.started = nanoTime.getAsLong();
    }

    public byte[] challenge() {
        return challenge(new ByteWriter().u64(now()).bytes(Secrets.random(8)).toBytes());
    }

    /** Returns only if {@code key} made this call, for this server, lately, and it has not come before. */
    public void admit(Call call, VerifyingKey key) throws Failure {
        Call.Caller caller = call.claimedCaller();
        if (!caller.audience().equals(self)) {
            throw Failure.Code.DENIED.because(
                    "the call is meant for key " + caller.audience() + ", and this server has key " + self);
        }
        byte[] challenge = caller.challenge();
        if (!MessageDigest.isEqual(challenge, challenge(Arrays.copyOf(challenge, STAMP_BYTES)))) {
            throw Failure.Code.STALE.because("unknown challenge");
        }
        call.signed().verified(Signed.Kind.CALL, key);
        spend(new Use(key.id(), ByteBuffer.wrap(challenge)), caller.counter());
    }

    private synchronized void spend(Use use, int counter) throws Failure {
        long now = now();
        long oldest = now - CHALLENGE_LIFE.toMillis();
        if (use.challenge.getLong(0) < oldest) {
            throw Failure.Code.STALE.because("the challenge has expired");
        }
        forgetBefore(oldest);
        Counters counters = uses.get(use);
        if (counters == null) {
            if (uses.size() == MAX_CHALLENGES || usesPerKey.getOrDefault(use.caller, 0) == MAX_CHALLENGES_PER_KEY) {
                throw Failure.Code.BUSY.because("too many challenges are in use");
            }
            counters = new Counters(now, new BitSet());
            uses.put(use, counters);
            usesPerKey.merge(use.caller, 1, Integer::sum);
        }
        if (counters.used.get(counter)) {
            throw Failure.Code.DENIED.because("the call is a replay");
        }
        counters.used.set(counter);
    }

    /** A challenge is at least as old as its first use, so whatever is forgotten has expired. */
    private void forgetBefore(long oldest) {
        for (var entries = uses.entrySet().iterator(); entries.hasNext(); ) {
            var entry = entries.next();
            if (entry.getValue().since >= oldest) {
                return;
            }
            usesPerKey.computeIfPresent(entry.getKey().caller, (unused, count) -> count == 1 ? null : count - 1);
            entries.remove();
        }
    }

    private byte[] challenge(byte[] stamp) {
        byte[] mac = Secrets.derive(secret, "challenge", stamp);
        return Arrays.copyOf(new ByteWriter().bytes(stamp).bytes(mac).toBytes(), Call.CHALLENGE_BYTES);
    }

    private long now() {
        return TimeUnit.NANOSECONDS.toMillis(nanoTime.getAsLong() - started);
    }
}
