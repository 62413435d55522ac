package dev.sporf.share.internal.wire;

import dev.sporf.KeyId;
import dev.sporf.SigningKey;
import dev.sporf.internal.codec.ByteWriter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The body of every request. A signed one is good for one server, one payload and one use. */
public record Call(Op op, byte[] payload, @Nullable Caller caller, Signed signed) {
    /** The most bytes in a request. */
    public static final int MAX_BYTES = 1 << 15;

    /** The length of a challenge. */
    public static final int CHALLENGE_BYTES = 32;

    /** How many calls one challenge is good for. */
    public static final int CALLS_PER_CHALLENGE = 4096;

    /**
     * Who calls whom.
     *
     * @param audience the server's key, without which a provider could pass the call on as its own
     * @param credential for an origin, the caller's key id; for a provider, its signed ticket
     */
    public record Caller(KeyId audience, byte[] challenge, int counter, byte[] credential) {}

    public static byte[] anonymous(Op op, byte[] payload) {
        return new Signed(start(op, payload).toBytes(), new byte[0]).encode();
    }

    public static byte[] signedBy(SigningKey key, Op op, byte[] payload, Caller caller) throws IOException {
        ByteWriter body = start(op, payload)
                .bytes(caller.audience.toBytes())
                .bytes(caller.challenge)
                .u16(caller.counter)
                .vec16(caller.credential);
        return Signed.by(key, Signed.Kind.CALL, body.toBytes()).encode();
    }

    /** Reads a call, without verifying it. */
    public static Call parse(byte[] bytes) throws Failure {
        Signed signed = Signed.parse("call", bytes);
        In in = In.versioned("call", "", signed.body());
        Op op = Op.read(in);
        byte[] payload = in.vec16();
        Caller caller = null;
        if (signed.signature().length > 0) {
            caller = new Caller(in.keyId(), in.bytes(CHALLENGE_BYTES), in.u16(), in.vec16());
            in.require(caller.counter < CALLS_PER_CHALLENGE, "the counter is too large");
        }
        return in.end(new Call(op, payload, caller, signed));
    }

    /** The caller, unverified, of a call that needs one. */
    public Caller claimedCaller() throws Failure {
        if (caller == null) {
            throw Failure.Code.UNAUTHENTICATED.because("this object is only for clients that have a key");
        }
        return caller;
    }

    public In arguments() {
        return new In(op + " call", payload);
    }

    private static ByteWriter start(Op op, byte[] payload) {
        return new ByteWriter().header("").u8(op.code).vec16(payload);
    }
}
