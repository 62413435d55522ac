package dev.sporf.attest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.ProofBundle;
import dev.sporf.attest.testing.LiveSite;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class ProofBatchTest extends ClientTestBase {
    private final ProofBatch batch = new ProofBatch();

    private ResponseVerifier.Builder verifier() throws Exception {
        return ResponseVerifier.builder(site.policy()).clock(clock);
    }

    private void add(ResponseVerifier verifier, UnaryOperator<byte[]> onTheWay) throws Exception {
        add(verifier, "/page", onTheWay);
    }

    private PreparedRequest add(ResponseVerifier verifier, String target, UnaryOperator<byte[]> onTheWay)
            throws Exception {
        PreparedRequest prepared = verifier.prepare("GET", site.url(target));
        HttpRequest.Builder request = HttpRequest.newBuilder(site.url(target));
        prepared.headers().forEach(request::header);
        HttpResponse<byte[]> response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
        batch.add(prepared, response.statusCode(), response.headers().map(), onTheWay.apply(response.body()));
        return prepared;
    }

    @Test
    void eachResponseHasItsOwnOutcomeAndAFailureNamesItsRequest() throws Exception {
        ResponseVerifier verifier = verifier().build();
        PreparedRequest first = add(verifier, "/page", body -> body);
        PreparedRequest changed = add(verifier, "/logo?token=secret", body -> new byte[1]);
        PreparedRequest last = add(verifier, "/page", body -> body);

        assertThat(batch.attest(last).verdict().level()).isEqualTo(Level.ATTESTED);
        assertThat(assertRejected(Cause.BODY_CHANGED, batch::attest))
                .hasMessageEndingWith(" (GET " + site.url("/logo") + ")")
                .hasMessage(assertRejected(Cause.BODY_CHANGED, () -> batch.attest(changed))
                        .getMessage());
        assertThat(batch.attest(first).verdict().level()).isEqualTo(Level.ATTESTED);
        assertThat(site.requests("/proof")).hasSize(1);

        PreparedRequest stranger = verifier.prepare("GET", site.url("/page"));
        assertThatIllegalArgumentException().isThrownBy(() -> batch.attest(stranger));
    }

    @Test
    void aReportOnlyVerifierGivesEachVerdictInOrder() throws Exception {
        ResponseVerifier verifier = verifier().reportOnly().build();
        add(verifier, body -> new byte[1]);
        add(verifier, body -> body);
        assertThat(batch.attest())
                .extracting(proof -> proof.verdict().level())
                .containsExactly(Level.FAILED, Level.ATTESTED);
    }

    @Test
    void oneChangedBodyFailsTheBatchEachTimeThatItIsAsked() throws Exception {
        ResponseVerifier verifier = verifier().build();
        add(verifier, body -> body);
        add(verifier, body -> body);
        assertThat(batch.attest()).hasSize(2).allMatch(proof -> proof.verdict().level() == Level.ATTESTED);
        assertThat(site.requests("/proof")).hasSize(1);

        add(verifier, body -> new byte[1]);
        assertRejected(Cause.BODY_CHANGED, batch::attest);
        assertRejected(Cause.BODY_CHANGED, batch::attest);
    }

    @Test
    void aTicketThatWasHeldPastTheTimeoutIsStillAskedForAgain() throws Exception {
        Duration timeout = Duration.ofSeconds(3);
        site.endpoint("proof", exchange -> {
            site.endpoint("proof", site::proofs);
            LiveSite.reply(exchange, 200, new ProofBundle(List.of(Answer.Unproved.NOT_YET)).toBytes());
        });
        add(verifier().timeout(timeout).build(), body -> body);
        Thread.sleep(timeout.toMillis());

        assertThat(batch.attest().get(0).verdict().level()).isEqualTo(Level.ATTESTED);
        assertThat(site.requests("/proof")).hasSize(2);
    }
}
