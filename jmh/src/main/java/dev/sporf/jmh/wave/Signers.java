package dev.sporf.jmh.wave;

import dev.sporf.KeyRing;
import dev.sporf.Scheme;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/**
 * The other servers. They sign a trace's messages on a thread of their own, a little ahead of the
 * replay, since a whole signed trace would take a gigabyte. One thread calls {@link #next}.
 */
final class Signers implements AutoCloseable {
    static final String CONTEXT = "wave";
    static final int MESSAGE_BYTES = 100;

    /** The messages for other servers in each batch, which lengthen the paths. */
    static final int BYSTANDERS = 16;

    private static final int CHUNK_MESSAGES = 512;
    private static final int CHUNKS_AHEAD = 8;

    record Signed(byte[] message, byte[] signature) {}

    private final Trace trace;
    private final Scheme scheme;
    private final KeyRing keys;
    private final List<SignQueue> queues;
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final Deque<CompletableFuture<Deque<Signed>>> ahead = new ArrayDeque<>();
    private Deque<Signed> current = new ArrayDeque<>();

    /** The first event that is not signed yet. Only the signing thread uses it. */
    private int cursor;

    Signers(Trace trace, Scheme scheme) {
        this.trace = trace;
        this.scheme = scheme;
        List<SigningKey> secret =
                Stream.generate(SigningKey::generate).limit(Trace.SIGNERS).toList();
        keys = KeyRing.of(secret.stream().map(SigningKey::verifyingKey).toList());
        queues = secret.stream()
                .map(key ->
                        SignQueue.builder(key, CONTEXT).scheme(scheme).manual().build())
                .toList();
    }

    KeyRing keys() {
        return keys;
    }

    /** The trace's next message. Waiting for it costs the caller no CPU time. */
    Signed next() {
        if (current.isEmpty()) {
            while (ahead.size() < CHUNKS_AHEAD) {
                ahead.add(CompletableFuture.supplyAsync(this::signChunk, thread));
            }
            current = ahead.remove().join();
        }
        return current.remove();
    }

    private Deque<Signed> signChunk() {
        Deque<Signed> chunk = new ArrayDeque<>();
        while (cursor < trace.size() && chunk.size() < CHUNK_MESSAGES) {
            if (trace.kind(cursor) == Trace.Kind.MESSAGE) {
                signBatch(chunk);
            } else {
                cursor++;
            }
        }
        return chunk;
    }

    private void signBatch(Deque<Signed> chunk) {
        SignQueue queue = queues.get(Trace.signer(trace.conversation(cursor)));
        List<CompletableFuture<Signed>> batch = new ArrayList<>();
        for (long time = trace.time(cursor); cursor < trace.size() && trace.time(cursor) == time; cursor++) {
            byte[] message = ByteBuffer.allocate(MESSAGE_BYTES).putInt(cursor).array();
            batch.add(queue.submit(message, Integer.toString(trace.conversation(cursor)))
                    .thenApply(signature -> new Signed(message, signature)));
        }
        // With a signature each, other servers' messages would change nothing for this one.
        for (int i = 0; i < BYSTANDERS && scheme != Scheme.SIMPLE; i++) {
            var unused = queue.submit(new byte[0]);
        }
        queue.process();
        batch.forEach(signed -> chunk.add(signed.join()));
    }

    @Override
    public void close() {
        ahead.forEach(CompletableFuture::join);
        thread.shutdown();
        queues.forEach(SignQueue::close);
    }
}
