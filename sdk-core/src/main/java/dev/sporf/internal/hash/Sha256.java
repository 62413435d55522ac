package dev.sporf.internal.hash;

import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The JDK's SHA-256, without its checked exceptions. Thread-safe. */
public final class Sha256 {
    /** The length of a hash in bytes. */
    public static final int BYTES = 32;

    private static final ThreadLocal<MessageDigest> LOCAL = ThreadLocal.withInitial(Sha256::newDigest);

    private Sha256() {}

    /** Returns a digest of the caller's own. */
    public static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-256", e);
        }
    }

    /** Returns the hash of {@code data}. */
    public static byte[] hash(byte[] data) {
        return local().digest(data);
    }

    /** Returns this thread's digest, empty. Finish it before calling code that might hash. */
    public static MessageDigest local() {
        MessageDigest digest = LOCAL.get();
        digest.reset();
        return digest;
    }

    static void finish(MessageDigest digest, byte[] out, int at) {
        try {
            digest.digest(out, at, BYTES);
        } catch (DigestException e) {
            throw new IllegalArgumentException("no room for a hash", e);
        }
    }
}
