package dev.sporf.share.internal.wire;

import dev.sporf.KeyRing;
import dev.sporf.Scheme;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.VerificationException;
import dev.sporf.Verifier;
import dev.sporf.VerifyingKey;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.internal.reserved.ReservedContexts;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Bytes and their message signature. Each kind has its own reserved context, so none can pass for another. */
public record Signed(byte[] body, byte[] signature) {
    /** What is signed. */
    public enum Kind {
        OFFER("offer", Failure.Code.BAD_SIGNATURE),
        TICKET("ticket", Failure.Code.DENIED),
        CALL("call", Failure.Code.DENIED),
        ACK("ack", Failure.Code.BAD_PROOF);

        private final String noun;
        private final Failure.Code rejection;

        Kind(String noun, Failure.Code rejection) {
            this.noun = noun;
            this.rejection = rejection;
        }

        /** Starts to configure a queue that signs this kind. */
        public SignQueue.Builder queue(SigningKey key) {
            return ReservedContexts.signQueue(key, context());
        }

        private String context() {
            return "sporf/share/" + noun;
        }
    }

    /** Signs on this thread. */
    public static Signed by(SigningKey key, Kind kind, byte[] body) throws IOException {
        try (SignQueue queue =
                kind.queue(key).scheme(Scheme.SIMPLE).capacity(1).manual().build()) {
            CompletableFuture<byte[]> signature = queue.submit(body);
            queue.process();
            return of(body, signature);
        }
    }

    /** Signs in a batch with what other threads submit. */
    public static Signed by(SignQueue queue, byte[] body) throws IOException {
        return of(body, queue.submit(body));
    }

    private static Signed of(byte[] body, CompletableFuture<byte[]> signature) throws IOException {
        try {
            return new Signed(body, signature.join());
        } catch (CompletionException e) {
            throw new IOException("cannot sign: " + e.getMessage(), e);
        }
    }

    public static Signed parse(String format, byte[] bytes) throws Failure {
        In in = new In(format, bytes);
        return in.end(new Signed(in.vec16(), in.vec16()));
    }

    public byte[] encode() {
        return new ByteWriter().vec16(body).vec16(signature).toBytes();
    }

    /** Returns the body, if {@code key} signed it as this kind. */
    public byte[] verified(Kind kind, VerifyingKey key) throws Failure {
        try {
            Verifier.of(KeyRing.of(key), kind.context()).verify(body, signature);
            return body;
        } catch (VerificationException e) {
            throw kind.rejection.because(
                    "the " + kind.noun + " is not signed by key " + key.id() + ": " + e.getMessage(), e);
        }
    }
}
