package dev.sporf.share;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.http.Link;
import dev.sporf.share.internal.wire.Failure.Code;
import dev.sporf.share.internal.wire.Op;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A server that has too many calls from one address, and a client that meets it. */
class ThrottlingTest extends Rig {
    private static final int AT_ONCE = 64;

    @Test
    @Timeout(120)
    void aDownloadWaitsUntilItsAddressHasRoom() throws Exception {
        AtomicInteger held = new AtomicInteger();
        CompletableFuture<Mode> mode = new CompletableFuture<>();
        publish(settings(Mode.I).modes(name -> {
            held.incrementAndGet();
            return mode.join();
        }));
        Link link = toOrigin(alice).anonymous();
        FutureTask<Download.Result> download = new FutureTask<>(() -> get(alice));
        try {
            for (int i = 0; i < AT_ONCE; i++) {
                new Thread(new FutureTask<>(() -> link.call(Op.LEAVES, new ByteWriter(), 0))).start();
            }
            await(() -> held.get() >= AT_ONCE);
            assertFails(() -> link.call(Op.CHALLENGE, new ByteWriter(), 32), Code.THROTTLED, "64 calls open");
            new Thread(download).start();
            await(() -> download.isDone() || origin.throttled.get() > 2);
        } finally {
            mode.complete(Mode.I);
        }
        download.get();
        assertThat(out).hasBinaryContent(content);
    }
}
