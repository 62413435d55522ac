package dev.sporf.attest.internal.ledger;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Leaves;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Unpredictable salts from an AES-CTR keystream, which is far cheaper than asking the system for each. Thread-safe. */
public final class Salts {
    private static final byte[] ZEROS = new byte[256 * Leaves.SALT_LENGTH];

    private final Cipher keystream;
    private byte[] buffer = new byte[0];
    private int used;

    public Salts() {
        try {
            keystream = Cipher.getInstance("AES/CTR/NoPadding");
            keystream.init(
                    Cipher.ENCRYPT_MODE,
                    new SecretKeySpec(Bytes.random(32), "AES"),
                    new IvParameterSpec(Bytes.random(16)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK lacks AES-CTR", e);
        }
    }

    public synchronized byte[] next() {
        if (used == buffer.length) {
            buffer = keystream.update(ZEROS);
            used = 0;
        }
        used += Leaves.SALT_LENGTH;
        return Arrays.copyOfRange(buffer, used - Leaves.SALT_LENGTH, used);
    }
}
