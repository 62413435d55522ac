package dev.sporf.prover.internal.attester;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sporf.attest.internal.wire.ByteReader;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.internal.codec.ByteWriter;
import java.util.Arrays;

/** What comes before the entries in the file of a host's application log. */
public record AppLogHeader(Id boot) {
    private static final String LABEL = "sporf/app-log";
    public static final int LENGTH = LABEL.length() + 1 + Id.BOOT_LENGTH;

    public static boolean begins(byte[] file) {
        return Arrays.equals(Arrays.copyOf(file, LABEL.length()), LABEL.getBytes(US_ASCII));
    }

    public static AppLogHeader read(byte[] file) {
        ByteReader in = new ByteReader(file, "the log");
        in.header(LABEL);
        return new AppLogHeader(Id.of(in.bytes(Id.BOOT_LENGTH)));
    }

    /** The entries of a file whose header has been read. */
    public static byte[] skip(byte[] file) {
        return Arrays.copyOfRange(file, LENGTH, file.length);
    }

    public byte[] toBytes() {
        return new ByteWriter().header(LABEL).bytes(boot.bytes()).toBytes();
    }
}
