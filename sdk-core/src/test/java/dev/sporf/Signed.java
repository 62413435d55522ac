package dev.sporf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A message and its signature. A verdict is written as "OK" or as the name of a reason. */
record Signed(byte[] message, byte[] signature) {
    /** Signs one batch on a manual queue: a message in each of the given channels. */
    static List<Signed> batch(SignQueue queue, List<String> channels) {
        long first = queue.stats().signed();
        List<byte[]> messages = IntStream.range(0, channels.size())
                .mapToObj(i -> ("message " + (first + i)).getBytes(UTF_8))
                .toList();
        List<CompletableFuture<Signed>> futures = new ArrayList<>();
        for (int i = 0; i < messages.size(); i++) {
            byte[] message = messages.get(i);
            futures.add(queue.submit(message, channels.get(i)).thenApply(signature -> new Signed(message, signature)));
        }
        queue.process();
        return futures.stream().map(CompletableFuture::join).toList();
    }

    static String verdict(CompletableFuture<VerifyingKey> result) {
        return result.handle((key, e) ->
                        e == null ? "OK" : ((VerificationException) e).reason().name())
                .join();
    }

    String verdict(Verifier verifier) {
        try {
            verifier.verify(message, signature);
            return "OK";
        } catch (VerificationException e) {
            return e.reason().name();
        }
    }

    Verification submitTo(VerifyQueue queue) {
        return queue.submit(message, signature);
    }

    SignatureInfo info() {
        try {
            return SignatureInfo.parse(signature);
        } catch (VerificationException e) {
            throw new AssertionError(e);
        }
    }
}
