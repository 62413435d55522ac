package dev.sporf;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Salts and tree ids: AES-CTR under a random key, far cheaper than SecureRandom for each. Thread-safe. */
final class Keystream {
    private static final int BLOCK = 16;
    private static final byte[] ZEROS = new byte[256 * BLOCK];

    private final Cipher cipher;
    private byte[] buffer = new byte[0];
    private int used;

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
    synchronized byte[] next() {
        if (used + BLOCK > buffer.length) {
            buffer = cipher.update(ZEROS);
            used = 0;
        }
        used += BLOCK;
        return Arrays.copyOfRange(buffer, used - BLOCK, used);
    }
}
