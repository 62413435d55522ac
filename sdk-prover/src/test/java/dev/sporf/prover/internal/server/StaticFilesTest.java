package dev.sporf.prover.internal.server;

import static dev.sporf.prover.internal.server.WebNode.assertRejected;
import static dev.sporf.prover.internal.server.WebNode.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.PreparedRequest;
import dev.sporf.attest.ResponseVerifier;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.prover.internal.server.WebNode.Sent;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StaticFilesTest {
    @TempDir
    Path folder;

    private Path www;
    private WebNode node;
    private ResponseVerifier client;

    @BeforeEach
    void start() throws Exception {
        www = Files.createDirectory(folder.resolve("release-1"));
        for (String name : List.of("a.txt", "deep/er/u b.txt", ".hidden.txt", "WEB-INF/web.txt", "page.jsp")) {
            Files.createDirectories(www.resolve(name).getParent());
            Files.writeString(www.resolve(name), "one");
        }
        node = new WebNode(
                folder, Map.of("static", "/assets = " + Files.createSymbolicLink(folder.resolve("current"), www)));
        client = node.client();
        awaitStatic("/assets/a.txt", "one");
    }

    @AfterEach
    void stop() {
        node.close();
    }

    @Test
    void onlyAFilesFirstResponseWaitsForAQuote() throws Exception {
        node.attester.hang();
        Sent first = node.answer(client, "/assets/deep/er/u%20b.txt", "one");
        var proof = node.get(first.proofPath());
        assertThat(first.isStatic()).isTrue();
        assertThat(proof).isNotDone();

        node.attester.resume();
        assertThat(proof.join().status()).isEqualTo(200);
        node.attester.hang();
        Sent sent = node.answer(client, "/assets/deep/er/u%20b.txt", "one");

        assertThat(sent.isStatic()).isTrue();
        assertThat(sent.verify().verdict().level()).isEqualTo(Level.ATTESTED);
        assertRejected(
                Cause.BODY_CHANGED, node.answer(client, "/assets/a.txt", "one").withBody("two")::verify);
    }

    @ParameterizedTest
    @CsvSource({
        "/assets/a.txt,other bytes",
        "/assets/.hidden.txt,one",
        "/assets/WEB-INF/web.txt,one",
        "/assets/page.jsp,one",
        "/a.txt,one"
    })
    void whatIsNotInTheTreeGetsAnOrdinaryProof(String path, String body) throws Exception {
        Sent sent = node.answer(client, path, body);

        assertThat(sent.isStatic()).isFalse();
        assertThat(sent.attested()).isEqualTo(Level.ATTESTED);
    }

    @Test
    void theTreeFollowsWritesRemovalsAndRenames() throws Exception {
        Sent old = node.answer(client, "/assets/a.txt", "one");
        assertThat(node.get(old.proofPath()).join().status()).isEqualTo(200);

        Files.writeString(www.resolve("a.txt"), "two");
        awaitStatic("/assets/a.txt", "two");
        eventually(() -> node.get(old.proofPath()).join().status() == 404);

        Files.move(www.resolve("deep"), www.resolve("moved"));
        awaitStatic("/assets/moved/er/u%20b.txt", "one");
        assertThat(node.answer(client, "/assets/deep/er/u%20b.txt", "one").isStatic())
                .isFalse();

        Files.writeString(www.resolve("moved/er/new.txt"), "three");
        Files.delete(www.resolve("a.txt"));
        awaitStatic("/assets/moved/er/new.txt", "three");
        eventually(() -> !node.answer(client, "/assets/a.txt", "two").isStatic());
    }

    @Test
    void theTreeFollowsAReleaseThatSwapsALink() throws Exception {
        Path next = Files.createDirectory(folder.resolve("release-2"));
        Files.writeString(next.resolve("a.txt"), "two");

        Files.move(
                Files.createSymbolicLink(folder.resolve("next"), next),
                folder.resolve("current"),
                StandardCopyOption.ATOMIC_MOVE);

        awaitStatic("/assets/a.txt", "two");
        assertThat(node.answer(client, "/assets/a.txt", "one").isStatic()).isFalse();
    }

    @Test
    void aStreamedFileGetsNoDigestThatCouldBeWrong() throws Exception {
        assertThat(stream("one").verify().verdict().level()).isEqualTo(Level.ATTESTED);

        Sent changed = stream("two");

        assertThat(changed.isStatic()).isTrue();
        assertThat(changed.headers()).doesNotContainKey("Sporf-Digest");
        assertRejected(Cause.BODY_CHANGED, changed::verify);
        assertThat(stream("two").verify().verdict().level()).isEqualTo(Level.ATTESTED);
    }

    @Test
    void aClientThatHangsUpAfterTheHeadLeavesTheLeaf() {
        OpenProof open = node.open(null, "/assets/deep/er/u%20b.txt", 3);
        open.abandon();

        Sent head = WebNode.sent(null, open.headers(), "");
        assertThat(head.isStatic()).isTrue();
        assertThat(node.get(head.proofPath()).join().status()).isEqualTo(200);
    }

    @Test
    void aFileOnAnotherOriginGetsAnOrdinaryProof() {
        Exchange elsewhere =
                new Exchange("GET", "https", "other.example", "/assets/a.txt", null, null, null, 200, null, "");

        OpenProof open = node.prover.open(elsewhere, WebNode.fields(), 3, WebNode.hints(null));

        assertThat(open.headers().get("Sporf-Proof")).startsWith("v=2, input=");
    }

    private Sent stream(String body) throws IOException {
        PreparedRequest request = client.prepare("GET", URI.create(WebNode.ORIGIN + "/assets/a.txt"));
        OpenProof open = node.open(request, "/assets/a.txt", body.length());
        open.finish(Bytes.sha256(body.getBytes(UTF_8)), null);
        return WebNode.sent(request, open.headers(), body);
    }

    private void awaitStatic(String path, String body) throws Exception {
        eventually(() -> node.answer(client, path, body).isStatic());
    }
}
