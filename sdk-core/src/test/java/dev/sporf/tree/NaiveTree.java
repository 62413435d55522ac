package dev.sporf.tree;

import java.io.ByteArrayOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/** The recursive definitions of RFC 9162 section 2.1, as the oracle for the fast tree. */
public final class NaiveTree {
    private NaiveTree() {}

    public static byte[] root(List<byte[]> leaves) {
        int n = leaves.size();
        if (n <= 1) {
            return n == 0 ? sha256() : leaves.get(0);
        }
        int k = Integer.highestOneBit(n - 1);
        return sha256(new byte[] {1}, root(leaves.subList(0, k)), root(leaves.subList(k, n)));
    }

    public static byte[] path(int m, List<byte[]> leaves) {
        int n = leaves.size();
        if (n == 1) {
            return new byte[0];
        }
        int k = Integer.highestOneBit(n - 1);
        return m < k
                ? concat(path(m, leaves.subList(0, k)), root(leaves.subList(k, n)))
                : concat(path(m - k, leaves.subList(k, n)), root(leaves.subList(0, k)));
    }

    public static byte[] consistency(int m, List<byte[]> leaves) {
        return subproof(m, leaves, true);
    }

    private static byte[] subproof(int m, List<byte[]> leaves, boolean whole) {
        int n = leaves.size();
        if (m == n) {
            return whole ? new byte[0] : root(leaves);
        }
        int k = Integer.highestOneBit(n - 1);
        return m <= k
                ? concat(subproof(m, leaves.subList(0, k), whole), root(leaves.subList(k, n)))
                : concat(subproof(m - k, leaves.subList(k, n), false), root(leaves.subList(0, k)));
    }

    public static byte[] sha256(byte[]... parts) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(concat(parts));
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }

    public static byte[] concat(byte[]... parts) {
        var out = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            out.writeBytes(part);
        }
        return out.toByteArray();
    }

    /** A copy with one bit changed. */
    public static byte[] flip(byte[] bytes, int at) {
        byte[] copy = bytes.clone();
        copy[at] ^= 1;
        return copy;
    }
}
