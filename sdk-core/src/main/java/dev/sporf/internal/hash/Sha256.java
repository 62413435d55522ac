package dev.sporf.internal.hash;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The JDK's SHA-256, without its checked exceptions. Thread-safe. */
public final class Sha256 {
    /** The length of a hash in bytes. */
    public static final int BYTES = 32;

    private static final ThreadLocal<MessageDigest> LOCAL = ThreadLocal.withInitial(Sha256::newDigest);

    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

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

    /** Copies one hash. Four moves compile inline, where System.arraycopy is a call. */
    static void copy(byte[] from, int fromAt, byte[] to, int toAt) {
        WORD.set(to, toAt, word(from, fromAt));
        WORD.set(to, toAt + 8, word(from, fromAt + 8));
        WORD.set(to, toAt + 16, word(from, fromAt + 16));
        WORD.set(to, toAt + 24, word(from, fromAt + 24));
    }

    /** Compares two public hashes; not in constant time. */
    static boolean equal(byte[] a, int aAt, byte[] b, int bAt) {
        return word(a, aAt) == word(b, bAt)
                && word(a, aAt + 8) == word(b, bAt + 8)
                && word(a, aAt + 16) == word(b, bAt + 16)
                && word(a, aAt + 24) == word(b, bAt + 24);
    }

    static long word(byte[] bytes, int at) {
        return (long) WORD.get(bytes, at);
    }

    /** Writes the hash into a larger array, and leaves the digest empty. */
    public static void finish(MessageDigest digest, byte[] out, int at) {
        try {
            digest.digest(out, at, BYTES);
        } catch (DigestException e) {
            throw new IllegalArgumentException("no room for a hash", e);
        }
    }
}
