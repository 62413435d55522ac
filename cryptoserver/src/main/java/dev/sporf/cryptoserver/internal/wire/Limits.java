package dev.sporf.cryptoserver.internal.wire;

/** What one request may hold. docs/formats/cryptoserver.md lists these too. */
public final class Limits {
    public static final int MODULUS_BITS = 8192;

    /** Of a base or an exponent. */
    public static final int OPERAND_BITS = 2 * MODULUS_BITS;

    public static final int ARRAY_LENGTH = 1024;

    /** Of what a raw key signs. */
    public static final int DATA_BYTES = 1 << 20;

    /** The largest array of the largest operands fits. */
    public static final int REQUEST_BYTES = 6 << 20;

    /** At every depth, known or not. The longest array of powers has half as many. */
    public static final int REQUEST_FIELDS = 8 * ARRAY_LENGTH;

    private Limits() {}
}
