package dev.sporf.share.internal.wire;

import dev.sporf.VerifyingKey;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.crypto.Secrets;

/**
 * The origin's word that the holder of a key may fetch one object until a time. It is no secret: it
 * counts only in a {@link Call} that the same key has signed.
 */
public record AccessTicket(byte[] objectId, long expires, VerifyingKey holder) {
    /** Reads a signed ticket. The signature comes first, since parsing a key can be costly. */
    public static AccessTicket verified(byte[] signed, VerifyingKey origin) throws Failure {
        In in = In.versioned("ticket", "", Signed.parse("ticket", signed).verified(Signed.Kind.TICKET, origin));
        try {
            return in.end(new AccessTicket(in.bytes(Secrets.BYTES), in.u64(), VerifyingKey.fromDer(in.vec16())));
        } catch (IllegalArgumentException e) {
            throw in.malformed("it holds no usable key");
        }
    }

    public byte[] encode() {
        return new ByteWriter()
                .header("")
                .bytes(objectId)
                .u64(expires)
                .vec16(holder.toDer())
                .toBytes();
    }
}
