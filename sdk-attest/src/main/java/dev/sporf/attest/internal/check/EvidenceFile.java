package dev.sporf.attest.internal.check;

import static dev.sporf.attest.Cause.PROOF_UNAVAILABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.wire.Answer.Inclusion;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.outgoing.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import dev.sporf.attest.internal.wire.ProofBundle;
import dev.sporf.attest.internal.wire.Ticket;
import dev.sporf.internal.codec.Json;
import java.net.URI;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** An attested response with all that its check needs. Nothing in it is believed before {@link #check}. */
public record EvidenceFile(
        ReceivedResponse response,
        byte[] body,
        byte[] proofs,
        Map<String, byte[]> logs,
        Map<String, byte[]> certificates) {
    public static final String KIND = "evidence";
    public static final int MAX_MEBIBYTES = 256;
    public static final int MAX_BODY_BYTES = 64 << 20;

    /** Throws a {@code FormatException} that names the wrong member. */
    public static EvidenceFile parse(byte[] json) {
        Json root = Json.parseWrapper(json, MAX_MEBIBYTES, "the evidence")
                .document(
                        KIND, "method", "url", "nonce", "status", "headers", "body", "proofs", "logs", "certificates");
        String method = root.get("method").text();
        root.get("method").require(method.matches("[!#$%&'*+.^_`|~0-9A-Za-z-]{1,64}"), "must be an HTTP method");
        String nonce = root.find("nonce").map(Json::text).orElse(null);
        // URI takes half a surrogate pair, and then fails to encode it.
        root.get("url").require(UTF_8.newEncoder().canEncode(root.get("url").text()), "is wrong: it is not Unicode");
        SentRequest request = root.get("url")
                .convert(root.get("url").text(), url -> SentRequest.of(method, URI.create(url), nonce, List.of()));
        Map<String, List<String>> headers = new LinkedHashMap<>();
        root.get("headers").members().forEach((name, value) -> headers.put(name, List.of(value.text())));
        ReceivedResponse response =
                ReceivedResponse.of(request, (int) root.get("status").integer(100, 999), headers);
        root.get("headers")
                .require(
                        response.fields().keySet().equals(headers.keySet()),
                        "may hold only covered fields and the proof's own, in lower case");
        byte[] body = root.get("body").base64();
        root.get("body").require(body.length <= MAX_BODY_BYTES, "is larger than 64 MiB");
        return new EvidenceFile(
                response, body, root.get("proofs").base64(), files(root.get("logs")), files(root.get("certificates")));
    }

    /** The offline check, with the file's own logs and certificates. */
    public GoodEpoch check(PolicyFile policy) throws Rejection {
        try {
            return ResponseSteps.saved(
                    new PolicyInForce(policy), response, Bytes.sha256(body), inclusion(), new SavedRecords(this));
        } catch (Missing e) {
            throw new IllegalStateException("saved records never ask for more", e);
        }
    }

    public Inclusion inclusion() throws Rejection {
        if (Rejection.parsing(() -> ProofBundle.parse(proofs).answers(1)).get(0) instanceof Inclusion inclusion) {
            return inclusion;
        }
        throw new Rejection(PROOF_UNAVAILABLE, "the evidence holds no proof");
    }

    /** After {@link #check}, the part of the URL that was proved: a static file's leaf holds no query. */
    public String provedUrl() {
        String attestUrl = response.field(HeaderNames.ATTEST_URL);
        boolean isStatic = attestUrl != null
                && Ticket.parse(attestUrl.substring(attestUrl.lastIndexOf('/') + 1)) instanceof Ticket.File;
        return isStatic ? response.request().origin() + response.request().url().getRawPath() : url();
    }

    public Map<String, String> coveredFields() {
        Map<String, String> covered = new LinkedHashMap<>(response.fields());
        covered.keySet().retainAll(Exchange.COVERED);
        return Collections.unmodifiableMap(covered);
    }

    /** The request's URL, without a user or a fragment. */
    public String url() {
        URI url = response.request().url();
        return response.request().origin()
                + url.getRawPath()
                + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery());
    }

    public byte[] toBytes() {
        Base64.Encoder base64 = Base64.getEncoder();
        ObjectNode root = Json.newDocument(KIND)
                .put("method", response.request().method())
                .put("url", url());
        if (response.request().nonce() != null) {
            root.put("nonce", response.request().nonce());
        }
        root.put("status", response.status());
        response.fields().forEach(root.putObject("headers")::put);
        root.put("body", base64.encodeToString(body)).put("proofs", base64.encodeToString(proofs));
        ObjectNode keptLogs = root.putObject("logs");
        logs.forEach((name, log) -> keptLogs.put(name, base64.encodeToString(log)));
        ObjectNode keptCertificates = root.putObject("certificates");
        certificates.forEach((node, certificate) -> keptCertificates.put(node, base64.encodeToString(certificate)));
        return Json.toBytes(root);
    }

    private static Map<String, byte[]> files(Json object) {
        Map<String, byte[]> files = new LinkedHashMap<>();
        object.members().forEach((name, value) -> files.put(name, value.base64()));
        return files;
    }
}
