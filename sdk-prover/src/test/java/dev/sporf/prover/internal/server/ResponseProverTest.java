package dev.sporf.prover.internal.server;

import static dev.sporf.prover.internal.server.WebNode.assertRejected;
import static dev.sporf.prover.internal.server.WebNode.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.PreparedRequest;
import dev.sporf.attest.ResponseProof;
import dev.sporf.attest.ResponseVerifier;
import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Answer.Unproved;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.ProofBundle;
import dev.sporf.prover.internal.node.Routes;
import dev.sporf.prover.internal.server.WebNode.Sent;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResponseProverTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "sporf,true,SIGNED",
        "sporf,false,SIGNED",
        "sporf-one-time,true,SIGNED",
        "sporf-one-time,false,SIGNED",
        "spork,true,ATTESTED"
    })
    void aResponseIsProvedInEachModeAndAChangedOneIsNot(String mode, String precompute, Level first) throws Exception {
        try (WebNode node = new WebNode(folder, Map.of("mode", mode, "precompute", precompute))) {
            Sent sent = node.answer(node.client(), "/", "hello");
            ResponseProof proof = sent.verify();

            assertThat(proof.verdict().level()).isEqualTo(first);
            assertThat(proof.attested().join().level()).isEqualTo(Level.ATTESTED);
            assertRejected(
                    Cause.BODY_CHANGED, node.answer(node.client(), "/", "hello").withBody("hellO")::verify);
            assertThat(sent.headers().toString().length()).isLessThan(2048);
        }
    }

    @Test
    void thePublishedKeysFollowARotation() throws Exception {
        try (WebNode node = new WebNode(folder, Map.of("mode", "sporf-one-time"))) {
            ResponseVerifier client = node.client();
            String before = new String(node.get("jwks.json").join().body(), UTF_8);
            String keyId = "";
            while (before.contains(keyId)) {
                String input = node.answer(client, "/", "hello").headers().getOrDefault("Signature-Input", "");
                keyId = input.replaceFirst(".*keyid=\"([^\"]+)\".*", "$1");
            }
            assertThat(node.get("jwks.json").join().body()).asString().contains(keyId);
        }
    }

    @Test
    void anEpochThatTheClientHoldsIsLeftOut() throws Exception {
        try (WebNode node = new WebNode(folder, Map.of())) {
            ResponseVerifier client = node.client();
            assertThat(node.answer(client, "/", "first").attested()).isEqualTo(Level.ATTESTED);

            Sent second = node.answer(client, "/", "second");

            assertThat(second.headers().get("Sporf-Proof")).contains("have=").doesNotContain("epoch=");
            assertThat(second.attested()).isEqualTo(Level.ATTESTED);
            assertThat(node.answer(node.client(), "/", "new client").headers().get("Sporf-Proof"))
                    .contains("epoch=");
        }
    }

    @Test
    void aFileLoadedAfterTheResponseFailsItsFollowUp() throws Exception {
        try (WebNode node = new WebNode(folder, Map.of())) {
            ResponseVerifier client = node.client();
            node.attester.measure(List.of(Files.writeString(folder.resolve("rootkit.so"), "evil")));

            ResponseProof proof = node.answer(client, "/", "hello").verify();

            assertThat(proof.verdict().level()).isEqualTo(Level.SIGNED);
            assertRejected(Cause.UNAPPROVED_SOFTWARE, proof.attested()::join);
        }
    }

    @Test
    void aStreamIsProvedOnceItEndsAndHoldsNothingElseUp() throws Exception {
        try (WebNode node = new WebNode(folder, Map.of())) {
            ResponseVerifier client = node.client();
            PreparedRequest request = client.prepare("GET", URI.create(WebNode.ORIGIN + "/feed"));
            OpenProof open = node.open(request, "/feed", -1);
            Sent sent = WebNode.sent(request, open.headers(), "all of it");
            var waiting = node.get(sent.proofPath());

            assertThat(node.answer(client, "/", "other").attested()).isEqualTo(Level.ATTESTED);
            assertThat(waiting).isNotDone();
            open.finish(Bytes.sha256("all of it".getBytes(UTF_8)), null);

            assertThat(waiting.join().status()).isEqualTo(200);
            assertThat(sent.verify().verdict().level()).isEqualTo(Level.ATTESTED);
        }
    }

    @Test
    void aStreamThatWasCutShortIsRejected() throws Exception {
        try (WebNode node = new WebNode(folder, Map.of())) {
            PreparedRequest request = node.client().prepare("GET", URI.create(WebNode.ORIGIN + "/feed"));
            OpenProof open = node.open(request, "/feed", -1);
            open.finish(Bytes.sha256("all of it".getBytes(UTF_8)), null);

            assertRejected(Cause.BODY_CHANGED, WebNode.sent(request, open.headers(), "all of")::verify);
        }
    }

    @Test
    void thoseWhoWaitForAnOpenStreamCrowdNobodyElseOut() throws Exception {
        try (WebNode node = new WebNode(folder, Map.of())) {
            OpenProof open = node.open(null, "/feed", -1);
            String path = WebNode.sent(null, open.headers(), "").proofPath();
            while (!node.get(path).isDone()) {
                // Takes seats until one is refused.
            }
            node.attester.hang();

            var waiting = node.get(node.answer(node.client(), "/", "hello").proofPath());
            node.attester.resume();

            assertThat(waiting.join().status()).isEqualTo(200);
        }
    }

    @Test
    void anAbandonedStreamIsGoneAndAGuessedTicketIsUnknown() throws Exception {
        try (WebNode node = new WebNode(folder, Map.of())) {
            OpenProof open = node.open(null, "/feed", -1);
            open.abandon();
            String real = node.answer(node.client(), "/", "hello").proofPath();
            String guessed = real.substring(0, real.lastIndexOf('.') + 1) + Id.random(16);

            assertThat(node.get(WebNode.sent(null, open.headers(), "").proofPath())
                            .join()
                            .status())
                    .isEqualTo(410);
            assertThat(node.get(real).join().status()).isEqualTo(200);
            assertThat(node.get(guessed).join().status()).isEqualTo(404);
            assertThat(node.prover.stats().unproved()).isEqualTo(1);
        }
    }

    @Test
    void aHungTpmStallsNoResponseAndTenThousandWaitersHoldNoThread() throws Exception {
        try (WebNode node = new WebNode(folder, Map.of())) {
            ResponseVerifier client = node.client();
            node.attester.hang();
            Sent sent = node.answer(client, "/", "hello");
            int threads = Thread.activeCount();

            var waiting = Stream.generate(() -> node.get(sent.proofPath()))
                    .limit(10_000)
                    .toList();

            assertThat(Thread.activeCount()).isLessThan(threads + 5);
            assertThat(node.answer(client, "/", "more").verify().verdict().level())
                    .isEqualTo(Level.SIGNED);
            eventually(() -> node.health().at("/problems/tpm").asText().contains("under way"));
            assertThat(waiting).noneMatch(CompletableFuture::isDone);
            node.attester.resume();
            assertThat(waiting).allMatch(reply -> reply.join().status() == 200);
            eventually(() -> node.get("health").join().status() == 200);
        }
    }

    @Test
    void attestationResumesByItselfAfterTheTpmWasAway() throws Exception {
        try (WebNode node = new WebNode(folder, Map.of())) {
            ResponseVerifier client = node.client();
            node.attester.failing = true;
            Sent before = node.answer(client, "/", "sealed when the quote failed");
            eventually(() -> node.health().at("/problems/tpm").asText().contains("the TPM is away"));
            Sent during = node.answer(client, "/", "waiting behind it");
            assertThat(node.get("health").join().status()).isEqualTo(503);

            node.attester.failing = false;

            assertThat(List.of(before.attested(), during.attested())).containsOnly(Level.ATTESTED);
        }
    }

    @Test
    void closingQuotesWhatWaitsAndEndsEveryThread() throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        WebNode node = new WebNode(folder, Map.of("static", "/=" + Files.createDirectory(folder.resolve("www"))));
        var waiting = node.get(node.answer(node.client(), "/", "last").proofPath());

        node.close();

        assertThat(waiting.getNow(null).status()).isEqualTo(200);
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(
                        thread -> !before.contains(thread) && thread.getName().startsWith("sporf-"));
    }

    @Test
    void aBatchSendsSharedHashesOnce() throws Exception {
        try (WebNode node = new WebNode(folder, Map.of())) {
            ResponseVerifier client = node.client();
            node.attester.hang();
            List<String> tickets = new ArrayList<>();
            for (int i = 0; i < 64; i++) {
                tickets.add(node.answer(client, "/" + i, "part").proofPath().substring("proof/".length()));
            }
            tickets.add("nonsense");
            node.attester.resume();

            byte[] bundle = node.send(
                            URI.create(Routes.BASE + "proofs"),
                            String.join("\r\n", tickets).getBytes(UTF_8),
                            0,
                            null)
                    .body();

            List<Answer> answers = ProofBundle.parse(bundle).answers();
            assertThat(answers.subList(0, 64)).hasOnlyElementsOfType(Answer.Inclusion.class);
            assertThat(answers.get(64)).isEqualTo(Unproved.UNKNOWN);
            // Apart, the 64 paths alone would take 64 × 6 × 32 = 12,288 bytes.
            assertThat(bundle.length).isLessThan(7000);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "GET,nothing,404",
        "POST,health,405",
        "GET,proofs,405",
        "POST,proofs,400",
        "GET,proof/x,404",
        "GET,log/a/b/app,400",
        "GET,log/AAAAAAAAAAAAAAAAAAAAAA/AAAAAAAAAAAAAAAAAAAAAA/app,404",
        "GET,certificate/AAAAAAAAAAAAAAAAAAAAAA,404",
        "GET,policy,404",
        "GET,time/AAAAAAAAAAAAAAAAAAAAAA,404",
        "HEAD,health,200",
        "GET,jwks.json,200"
    })
    void endpointsAnswerWithTheirStatus(String method, String path, int status) throws Exception {
        try (WebNode node = new WebNode(folder, Map.of("mode", "spork"))) {
            assertThat(node.prover
                            .endpoints()
                            .answer(method, path, null, new byte[0], false)
                            .join()
                            .status())
                    .isEqualTo(status);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "mode,fast",
        "precompute,yes",
        "time-server,time.example",
        "static,/srv/www",
        "static,/a=/no/such/folder",
        "store,redis://:secret@host",
        "store,redis://:secret @host:1",
        "proof-seconds,0",
        "proof-megabytes,lots"
    })
    void aWrongSettingIsNamed(String name, String value) {
        assertThatThrownBy(() -> ProverSettings.parse(Map.of(name, value)::get))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith(name + ": ")
                .hasMessageNotContaining("secret");
    }
}
