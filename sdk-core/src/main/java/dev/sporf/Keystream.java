package dev.sporf;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Salts and tree ids: AES-CTR under a random key, far cheaper than SecureRandom for each. Thread-safe. */
final class Keystream {
    private static final int BLOCK = 16;

    /** Small, so that refills are frequent enough for the JIT to give them the processor's AES-CTR loop. */
    private static final byte[] ZEROS = new byte[32 * BLOCK];

    private final Cipher cipher;
    private volatile Run run = new Run(new byte[0], new AtomicInteger());

    /** Some of the stream, and how much of it has been claimed. */
    private record Run(byte[] bytes, AtomicInteger claimed) {}

    Keystream() {
        byte[] key = new byte[32];
        new SecureRandom().nextBytes(key);
        try {
            cipher = Cipher.getInstance("AES/CTR/NoPadding");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(new byte[BLOCK]));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM has no AES-CTR", e);
        }
    }

    /** Returns 16 bytes that nobody can predict, even from all the others. */
    byte[] next() {
        while (true) {
            Run current = run;
            int at = current.claimed.getAndAdd(BLOCK);
            if (at < current.bytes.length) {
                return Arrays.copyOfRange(current.bytes, at, at + BLOCK);
            }
            refill();
        }
    }

    private synchronized void refill() {
        if (run.claimed.get() >= run.bytes.length) {
            run = new Run(cipher.update(ZEROS), new AtomicInteger());
        }
    }
}
