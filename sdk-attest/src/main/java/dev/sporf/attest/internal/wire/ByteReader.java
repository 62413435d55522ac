package dev.sporf.attest.internal.wire;

import dev.sporf.internal.codec.FormatException;
import dev.sporf.internal.codec.StrictReader;

/** Reads the binary formats of attestation. Every fault is a {@link FormatException} that names the input. */
public final class ByteReader extends StrictReader<FormatException> {
    private final String what;

    /** Errors call the input {@code what}: "the epoch", say. */
    public ByteReader(byte[] input, String what) {
        super(input);
        this.what = what;
    }

    @Override
    public FormatException fault(String predicate) {
        return new FormatException(what + " " + predicate);
    }
}
