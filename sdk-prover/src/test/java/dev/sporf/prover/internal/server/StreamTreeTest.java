package dev.sporf.prover.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.stream.Frame;
import dev.sporf.attest.internal.stream.Frontier;
import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Leaves;
import dev.sporf.attest.internal.wire.Statement;
import dev.sporf.prover.internal.ledger.Ledger;
import dev.sporf.prover.internal.ledger.Ledgers;
import dev.sporf.prover.internal.ledger.Position;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class StreamTreeTest {
    private static final byte[] HEAD = Bytes.random(32);
    private static final byte[] SALT = Bytes.random(16);
    private static final byte[] CHUNK = {'x'};

    private final Ledger ledger = new Ledger(Duration.ofDays(1), 1 << 30, () -> 0);
    private final RecentEpochs epochs = new RecentEpochs(() -> 0);
    private final AtomicLong millis = new AtomicLong();
    private final AtomicInteger demands = new AtomicInteger();
    private final StreamTree tree = new StreamTree(
            new StreamTree.Host(ledger, epochs, millis::get, demands::incrementAndGet), Bytes.random(32), HEAD, SALT);

    @Test
    void eachPositionProvesTheStreamAfterItsLastFrameWheneverTheDraftIsSealed() {
        Map<String, Frontier> afterPosition = new LinkedHashMap<>();
        CompletableFuture<Void> quotes = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 2000; i++) {
                for (int seen = demands.get(); demands.get() == seen; ) {
                    Thread.onSpinWait();
                }
                Ledgers.quote(ledger);
                if (demands.get() > 50_000) {
                    return;
                }
            }
        });
        Frontier chunks = Frontier.EMPTY;
        while (!quotes.isDone()) {
            Frame frame = tree.append(CHUNK, false, null);
            chunks = chunks.append(frame.chunk().leaf());
            afterPosition.put(frame.position(), chunks);
        }
        Ledgers.quote(ledger);

        afterPosition.forEach((position, then) -> {
            assertThat(proves(position, then)).isTrue();
            assertThat(proves(position, then.append(HEAD))).isFalse();
        });
    }

    @Test
    void anIdleStreamHasNoLeafAndAsksForNoQuote() {
        tree.append(CHUNK, false, null);
        tree.append(CHUNK, false, null);
        assertThat(Ledgers.quote(ledger).responses().size()).isEqualTo(1);
        assertThat(Ledgers.quote(ledger).responses().size()).isZero();
        assertThat(demands).hasValue(2);
    }

    @Test
    void aFrameAfterALongSilenceCarriesTheLatestEpoch() {
        Epoch epoch = Ledgers.epoch(ledger.seal());
        epochs.add(new QuotedEpoch(epoch, null, null, 0, null, null));

        millis.addAndGet(39_000);
        assertThat(tree.append(CHUNK, false, null).epoch()).isNull();
        millis.addAndGet(40_000);
        assertThat(tree.append(CHUNK, false, null).epoch()).isEqualTo(epoch.toBytes());
        assertThat(tree.append(CHUNK, false, null).epoch()).isNull();
    }

    private boolean proves(String position, Frontier chunks) {
        Answer.Inclusion proof = (Answer.Inclusion) ledger.lookUp(Position.parse(position), SALT);
        byte[] leaf = Leaves.stream(SALT, HEAD, chunks.size(), chunks.root(), "");
        return ((Statement.Web) proof.epoch().statement()).responses().includes(leaf, proof.index(), proof.path());
    }
}
