package dev.sporf.prover.internal.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Answer.Unproved;
import java.lang.ref.Reference;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The heap that streams really take in a ledger, against its budget. */
class LedgerMemoryTest {
    private static final long BUDGET = 32 << 20;
    private static final byte[] SALT = new byte[16];
    private static final byte[] LEAF = new byte[32];

    /** One past a power of two, where arrays are emptiest. */
    private static final int BATCH = 4097;

    @ParameterizedTest(name = "{0} ended, {1} framed and {2} open in each of {3} epochs")
    @CsvSource({"4097, 0, 0, 80", "0, 4097, 0, 80", "4097, 4097, 20000, 40", "200000, 200000, 200000, 2"})
    void streamsStayWithinTheBudget(int ended, int framed, int open, int epochs) {
        long with = heapWithLedger(ended, framed, open, epochs);
        assertThat(with - heap()).isBetween(BUDGET / 4, BUDGET);
    }

    private static long heapWithLedger(int ended, int framed, int open, int epochs) {
        Ledger ledger = new Ledger(Duration.ofDays(1), BUDGET, () -> 0);
        for (int epoch = 0; epoch < epochs; epoch++) {
            fill(ledger, ended, framed, open);
            Ledgers.quote(ledger);
        }
        // A TPM that fails leaves both drafts full.
        fill(ledger, ended, framed, open);
        ledger.seal();
        fill(ledger, ended, framed, open);

        try {
            return heap();
        } finally {
            Reference.reachabilityFence(ledger);
        }
    }

    @Test
    void aStreamThatFindsNoRoomHasNoProofAndLeavesOthersTheirs() {
        Ledger ledger = new Ledger(Duration.ofDays(1), 100_000, () -> 0);
        Position.Stream first = ledger.openStream();
        fill(ledger, 0, BATCH, BATCH);

        assertThat(ledger.reserve(SALT)).isEqualTo(Position.DROPPED);
        assertThat(ledger.lookUp(ledger.openStream(), SALT)).isEqualTo(Unproved.EXPIRED);
        Position.Slot response = ledger.add(LEAF, SALT);
        Ledgers.quote(ledger);
        assertThat(ledger.lookUp(response, SALT)).isInstanceOf(Answer.Inclusion.class);
        assertThat(ledger.reserve(SALT)).isNotEqualTo(Position.DROPPED);
        assertThat(ledger.endStream(first, LEAF, SALT)).isTrue();
    }

    private static void fill(Ledger ledger, int ended, int framed, int open) {
        for (int i = 0; i < ended; i++) {
            ledger.endStream(ledger.openStream(), LEAF, SALT);
        }
        for (int i = 0; i < framed; i++) {
            ledger.reserve(SALT);
        }
        for (int i = 0; i < open; i++) {
            ledger.openStream();
        }
    }

    private static long heap() {
        long least = Long.MAX_VALUE;
        // The serial collector leaves some garbage in place, but for every fourth time.
        for (int i = 0; i < 4; i++) {
            System.gc();
            least = Math.min(
                    least,
                    Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
        }
        return least;
    }
}
