package dev.sporf.it.deployments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.ProofBatch;
import dev.sporf.attest.ResponseProof;
import dev.sporf.attest.ResponseVerifier;
import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.ProofBundle;
import dev.sporf.attest.testing.Ports;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A page, twenty static images, and two more responses that it embeds. */
class PageTest extends Deployments {
    private final List<URI> urls = new ArrayList<>();
    private WebServer web;

    @BeforeEach
    void start() throws Exception {
        int port = Ports.free();
        Stream.of("page", "basket", "stream")
                .forEach(name -> urls.add(local(port).resolve("/shop/" + name)));
        for (int i = 0; i < 20; i++) {
            Files.writeString(assets().resolve(i + ".svg"), "<svg id='" + i + "'/>");
            urls.add(local(port).resolve("/assets/" + i + ".svg"));
        }
        web = web(port, "/", site(local(port)));
        awaitStatic(web.url("/assets/0.svg"));
    }

    @Test
    void javaMakesOneProofRequest() throws Exception {
        List<ResponseProof> proofs = fetchAll(null).attest();
        assertThat(proofs).hasSameSizeAs(urls).allMatch(proof -> proof.verdict().level() == Level.ATTESTED);
        assertThat(web.count("/proof")).isOne();
    }

    @Test
    void oneChangedPartFailsTheBatch() throws Exception {
        // A stream has no digest field, so only its proof shows the change.
        assertRejected(Cause.BODY_CHANGED, fetchAll(web.url("/shop/stream"))::attest);
        assertRejected(Cause.BODY_CHANGED, fetchAll(web.url("/assets/7.svg"))::attest);
    }

    @Test
    void javaScriptMakesOneProofRequest() throws Exception {
        assertThat(node(
                        "page.js",
                        Stream.concat(Stream.of(policyFile()), urls.stream()).toArray()))
                .hasSameSizeAs(urls)
                .containsOnly("ATTESTED");
        assertThat(web.count("/proof")).isOne();
    }

    @Test
    void sharedHashesAndEpochsAreSentOnce() throws Exception {
        List<String> tickets = new ArrayList<>();
        int separately = 0;
        for (URI url : urls.subList(3, urls.size())) {
            String proof = plain(url).headers().firstValue("X-Attest-URL").orElseThrow();
            tickets.add(proof.substring(proof.lastIndexOf('/') + 1));
            separately += plain(web.url(proof)).body().length;
        }
        HttpRequest request = HttpRequest.newBuilder(web.url(ENDPOINTS + "proofs"))
                .POST(BodyPublishers.ofString(String.join("\n", tickets)))
                .build();
        byte[] together = HTTP.send(request, BodyHandlers.ofByteArray()).body();

        assertThat(ProofBundle.parse(together).answers()).hasSize(20).hasOnlyElementsOfType(Answer.Inclusion.class);
        // After the label and the version. A tree of 20 leaves has 38 nodes below its root; the paths name 92.
        assertThat(ByteBuffer.wrap(together).getShort("sporf/proofs".length() + 1))
                .isEqualTo((short) 38);
        assertThat(together.length).isLessThan(separately / 4);
    }

    private ProofBatch fetchAll(URI toChange) throws Exception {
        ResponseVerifier verifier = newVerifier();
        ProofBatch page = new ProofBatch();
        for (URI url : urls) {
            Fetched part = Fetched.from(verifier, url);
            HttpResponse<byte[]> response = part.response();
            byte[] body = url.equals(toChange) ? "changed".getBytes(UTF_8) : response.body();
            page.add(part.request(), response.statusCode(), response.headers().map(), body);
        }
        return page;
    }
}
