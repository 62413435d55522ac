package dev.sporf.share.internal.http;

import dev.sporf.KeyId;
import dev.sporf.SigningKey;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.wire.Call;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Op;
import java.io.IOException;
import java.net.URI;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A client's calls to one server, each signed over that server's challenge and a counter. Thread-safe. */
public final class Link {
    /** Half of a challenge's life, which leaves the other half for the call to arrive. */
    private static final long RENEW_NANOS = ReplayGuard.CHALLENGE_LIFE.toNanos() / 2;

    /** Who signs, and the credential that the server will want at this moment. */
    public record Identity(SigningKey key, Supplier<byte[]> credential) {}

    private final CallSender transport;
    private final URI url;
    private final KeyId audience;
    private final @Nullable Identity identity;

    private byte @Nullable [] challenge;
    private long challengedAt;
    private int counter;

    /** Without an identity, calls are anonymous. */
    public Link(CallSender transport, URI url, KeyId audience, @Nullable Identity identity) {
        this.transport = transport;
        this.url = url;
        this.audience = audience;
        this.identity = identity;
    }

    public URI url() {
        return url;
    }

    /** Returns an answer of exactly {@code length} bytes. */
    public byte[] call(Op op, ByteWriter payload, int length) throws IOException {
        byte[] answer = new byte[length];
        call(op, payload, answer, length);
        return answer;
    }

    /** Puts an answer of exactly {@code length} bytes in the buffer. */
    public void call(Op op, ByteWriter payload, byte[] buffer, int length) throws IOException {
        int received = callUpTo(op, payload, buffer, length);
        if (received != length) {
            throw Failure.Code.MALFORMED.because(url.getAuthority() + " sent " + received + " bytes, not " + length);
        }
    }

    /** Puts an answer of at most {@code maxBytes} in the buffer, and returns its length. */
    public int callUpTo(Op op, ByteWriter payload, byte[] buffer, int maxBytes) throws IOException {
        for (boolean repeated = false; ; repeated = true) {
            try {
                return transport.post(url, encode(op, payload.toBytes()), buffer, maxBytes);
            } catch (Failure e) {
                // Once is innocent: the server may have restarted, or just closed an idle connection.
                if (repeated || (e.code != Failure.Code.STALE && e.code != Failure.Code.DISCONNECTED)) {
                    throw e;
                }
                forgetChallenge();
            }
        }
    }

    /** The same server, for calls that need no signature. */
    public Link anonymous() {
        return new Link(transport, url, audience, null);
    }

    private byte[] encode(Op op, byte[] payload) throws IOException {
        return identity == null
                ? Call.anonymous(op, payload)
                : Call.signedBy(
                        identity.key(), op, payload, next(identity.credential().get()));
    }

    private synchronized Call.Caller next(byte[] credential) throws IOException {
        long now = System.nanoTime();
        if (challenge == null || counter == Call.CALLS_PER_CHALLENGE || now - challengedAt > RENEW_NANOS) {
            challenge = anonymous().call(Op.CHALLENGE, new ByteWriter(), Call.CHALLENGE_BYTES);
            challengedAt = now;
            counter = 0;
        }
        return new Call.Caller(audience, challenge, counter++, credential);
    }

    private synchronized void forgetChallenge() {
        challenge = null;
    }
}
