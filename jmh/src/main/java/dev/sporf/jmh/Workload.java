package dev.sporf.jmh;

import dev.sporf.SignQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** One batch of distinct 100-byte messages, spread over 64 channels. */
final class Workload {
    static final String CONTEXT = "bench";
    static final int BATCH = 1024;

    private static final int MESSAGE_BYTES = 100;
    private static final List<String> CHANNELS =
            IntStream.range(0, 64).mapToObj(i -> "channel-" + i).toList();

    final byte[][] messages = new byte[BATCH][MESSAGE_BYTES];

    Workload() {
        Random random = new Random(1);
        for (byte[] message : messages) {
            random.nextBytes(message);
        }
    }

    /** Signs the batch on a manual queue, and returns the encoded signatures. */
    byte[][] sign(SignQueue queue) {
        List<CompletableFuture<byte[]>> futures = new ArrayList<>(BATCH);
        for (int i = 0; i < BATCH; i++) {
            futures.add(queue.submit(messages[i], CHANNELS.get(i % CHANNELS.size())));
        }
        queue.process();
        byte[][] signatures = new byte[BATCH][];
        for (int i = 0; i < BATCH; i++) {
            signatures[i] = futures.get(i).join();
        }
        return signatures;
    }
}
