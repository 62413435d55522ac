package dev.sporf.share.internal.http;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.SigningKey;
import dev.sporf.share.internal.wire.Call;
import dev.sporf.share.internal.wire.Op;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ReplayGuardTest {
    private final SigningKey server = SigningKey.generate();
    private final SigningKey client = SigningKey.generate();
    private final AtomicLong nanos = new AtomicLong();
    private final ReplayGuard gate = new ReplayGuard(server.verifyingKey().id(), nanos::get);

    @Test
    void countersComeInAnyOrderButOnce() throws Exception {
        byte[] challenge = gate.challenge();
        admit(gate, challenge, 7);
        admit(gate, challenge, 0);
        assertThatThrownBy(() -> admit(gate, challenge, 7)).hasMessageContaining("replay");
        assertThatThrownBy(() -> admit(gate, challenge, Call.CALLS_PER_CHALLENGE))
                .hasMessageContaining("too large");
    }

    @Test
    void neitherTimeNorARestartRevivesACall() throws Exception {
        byte[] challenge = gate.challenge();
        admit(gate, challenge, 0);
        ReplayGuard restarted = new ReplayGuard(server.verifyingKey().id(), nanos::get);
        assertThatThrownBy(() -> admit(restarted, challenge, 0)).hasMessageContaining("unknown challenge");
        nanos.addAndGet(ReplayGuard.CHALLENGE_LIFE.plusMillis(1).toNanos());
        admit(gate, gate.challenge(), 0);
        assertThatThrownBy(() -> admit(gate, challenge, 0)).hasMessageContaining("expired");
    }

    @Test
    void oneKeyCannotFillTheTable() throws Exception {
        for (int i = 0; i < ReplayGuard.MAX_CHALLENGES_PER_KEY; i++) {
            admit(gate, gate.challenge(), 0);
        }
        assertThatThrownBy(() -> admit(gate, gate.challenge(), 0)).hasMessageContaining("too many");
        nanos.addAndGet(ReplayGuard.CHALLENGE_LIFE.plusMillis(1).toNanos());
        admit(gate, gate.challenge(), 0);
    }

    private void admit(ReplayGuard at, byte[] challenge, int counter) throws IOException {
        Call.Caller caller = new Call.Caller(server.verifyingKey().id(), challenge, counter, new byte[0]);
        at.admit(Call.parse(Call.signedBy(client, Op.BLOCK, new byte[0], caller)), client.verifyingKey());
    }
}
