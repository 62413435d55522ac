package dev.sporf.attest.internal.wire;

import dev.sporf.internal.codec.ByteWriter;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A statement and the quote over it. Parsing shows only that the parts fit together: nothing here has been verified,
 * and two epochs with one {@link #id} may carry different quotes.
 *
 * @param imaEntries an unsigned hint, like {@code appEntries}, of how much of the log the quote covers
 * @param timeEpoch the epoch that a web statement names as its clock
 */
public record Epoch(
        Statement statement,
        byte[] attest,
        byte[] signature,
        int imaEntries,
        int appEntries,
        @Nullable Epoch timeEpoch) {
    public static final int MAX_LENGTH = 4096;

    /** SHA-256 of the statement, which has one encoding only. */
    public Id id() {
        return Id.of(Bytes.sha256(statement.toBytes()));
    }

    public byte[] toBytes() {
        return new ByteWriter()
                .vec16(statement.toBytes())
                .vec16(attest)
                .vec16(signature)
                .u32(imaEntries)
                .u32(appEntries)
                .vec16(timeEpoch == null ? new byte[0] : timeEpoch.toBytes())
                .toBytes();
    }

    public static Epoch parse(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, "the epoch");
        if (bytes.length > MAX_LENGTH) {
            throw in.fault("is longer than " + MAX_LENGTH + " bytes");
        }
        Statement statement = Statement.parse(in.vec16());
        byte[] attest = in.vec16();
        byte[] signature = in.vec16();
        int imaEntries = in.u32();
        int appEntries = in.u32();
        byte[] nested = in.vec16();
        in.end();

        Epoch timeEpoch = nested.length == 0 ? null : parse(nested);
        Id named = statement instanceof Statement.Web web ? web.clock() : null;
        if (!Objects.equals(named, timeEpoch == null ? null : timeEpoch.id())) {
            throw in.fault("does not carry the time epoch that its statement names");
        }
        if (timeEpoch != null
                && !(timeEpoch.statement instanceof Statement.Time clock && clock.time() == statement.time())) {
            throw in.fault("does not take its time from a time server's statement");
        }
        return new Epoch(statement, attest, signature, imaEntries, appEntries, timeEpoch);
    }
}
