package dev.sporf.attest.internal.wire;

import dev.sporf.internal.hash.ByteValue;

/** Immutable bytes that name something: a node, a boot, a run, an epoch. Prints as base64url. */
public final class Id extends ByteValue<Id> implements Comparable<Id> {
    public static final int NODE_LENGTH = 16;
    public static final int BOOT_LENGTH = 16;
    public static final int RUN_LENGTH = 8;

    private final String text;

    private Id(byte[] bytes) {
        super(bytes);
        this.text = Bytes.base64url(bytes);
    }

    public static Id of(byte[] bytes) {
        return new Id(bytes.clone());
    }

    public static Id random(int length) {
        return new Id(Bytes.random(length));
    }

    public static Id parse(String base64url, int length, String what) {
        return new Id(Bytes.fromBase64url(base64url, length, what));
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return text;
    }
}
