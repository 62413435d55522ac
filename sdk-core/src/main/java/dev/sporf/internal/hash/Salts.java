package dev.sporf.internal.hash;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Salts: AES-CTR under a random key, far cheaper than SecureRandom for each. Each thread takes a run of
 * the stream for itself, so a salt costs no atomic operation. The key changes after 4,096 salts, which
 * bounds what a memory dump reveals and what two clones of a running machine share. Thread-safe.
 */
public final class Salts {
    /** The length of a salt. */
    public static final int BYTES = 16;

    /** Small, so that refills are frequent enough for the JIT to give them the processor's AES-CTR loop. */
    private static final byte[] ZEROS = new byte[64 * BYTES];

    private static final int RUNS_A_KEY = 64;
    private static final Stream STREAM = new Stream();

    /** Of a JDK type, so that a container's threads do not keep an unloaded application's classes. */
    private static final ThreadLocal<ByteBuffer> RUN =
            ThreadLocal.withInitial(() -> ByteBuffer.allocate(ZEROS.length).limit(0));

    private Salts() {}

    /** Returns 16 bytes that nobody can predict, even from all the others. */
    public static byte[] next() {
        byte[] salt = new byte[BYTES];
        next(salt, 0);
        return salt;
    }

    /** Writes a salt into a larger array. */
    public static void next(byte[] out, int at) {
        ByteBuffer run = RUN.get();
        if (!run.hasRemaining()) {
            // First, so that a failure cannot rewind the buffer to salts that were used.
            byte[] fresh = STREAM.nextRun();
            run.clear().put(fresh).flip();
        }
        run.get(out, at, BYTES);
    }

    private static final class Stream {
        private final SecureRandom random = new SecureRandom();
        private final Cipher cipher;
        private int runsLeft;

        Stream() {
            try {
                cipher = Cipher.getInstance("AES/CTR/NoPadding");
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException("this JVM has no AES-CTR", e);
            }
        }

        synchronized byte[] nextRun() {
            if (runsLeft == 0) {
                rekey();
                runsLeft = RUNS_A_KEY;
            }
            runsLeft--;
            return cipher.update(ZEROS);
        }

        private void rekey() {
            byte[] key = new byte[32];
            random.nextBytes(key);
            try {
                cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(new byte[BYTES]));
            } catch (GeneralSecurityException e) {
                throw new IllegalStateException("this JVM has no AES-256", e);
            }
        }
    }
}
