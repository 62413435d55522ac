package dev.sporf.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.PreparedRequest;
import dev.sporf.attest.ResponseProof;
import dev.sporf.attest.ResponseVerifier;
import dev.sporf.attest.Transport;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/** Fetches with the JDK's client and judges with the Java verifier, as two steps that a test can come between. */
record Client(ResponseVerifier verifier, UnaryOperator<URI> proxy) {
    static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static final String POSTED = "posted";

    Client(Path policy) throws IOException {
        this(ResponseVerifier.builder(Policy.read(policy)).build(), url -> url);
    }

    /** A client of {@code outside}, behind which a proxy rewrites each URL to start with {@code inside}. */
    static Client proxied(Path policy, String outside, URI inside) throws IOException {
        UnaryOperator<URI> proxy = url -> URI.create(url.toString().replace(outside, inside.toString()));
        Transport transport = (url, body, maxBytes, deadline) -> {
            HttpRequest.Builder request = HttpRequest.newBuilder(proxy.apply(url));
            if (body != null) {
                request.POST(HttpRequest.BodyPublishers.ofByteArray(body));
            }
            HttpResponse<byte[]> reply = HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                    .join();
            return new Transport.Reply(reply.statusCode(), reply.body());
        };
        return new Client(
                ResponseVerifier.builder(Policy.read(policy))
                        .transport(transport)
                        .build(),
                proxy);
    }

    static HttpRequest.Builder request(String method, URI url, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(url)
                .method(
                        method,
                        method.equals("POST")
                                ? HttpRequest.BodyPublishers.ofString(POSTED)
                                : HttpRequest.BodyPublishers.noBody());
        return headers.length == 0 ? request : request.headers(headers);
    }

    /** A request from a client that knows nothing of Sporf. */
    static HttpResponse<byte[]> plain(String method, URI url, String... headers) throws Exception {
        return HTTP.send(request(method, url, headers).build(), HttpResponse.BodyHandlers.ofByteArray());
    }

    Fetched get(URI url, String... headers) throws Exception {
        return send("GET", url, headers);
    }

    Fetched send(String method, URI url, String... headers) throws Exception {
        Opened opened = open(HTTP, method, url, headers);
        try (InputStream body = opened.response().body()) {
            return opened.with(body.readAllBytes());
        }
    }

    /** Returns as soon as the headers have arrived. */
    Opened open(HttpClient http, String method, URI url, String... headers) throws Exception {
        HttpRequest.Builder request = request(method, proxy.apply(url), headers);
        byte[] body = (method.equals("POST") ? POSTED : "").getBytes(UTF_8);
        PreparedRequest prepared =
                verifier.prepare(method, url, request.build().headers().map(), body);
        prepared.headers().forEach(request::header);
        return new Opened(prepared, http.send(request.build(), HttpResponse.BodyHandlers.ofInputStream()));
    }

    record Opened(PreparedRequest request, HttpResponse<InputStream> response) {
        Fetched with(byte[] body) {
            return new Fetched(request, response, body);
        }

        String read(int bytes) throws IOException {
            return new String(response.body().readNBytes(bytes), UTF_8);
        }
    }

    /** @param body as it was sent */
    record Fetched(PreparedRequest request, HttpResponse<?> response, byte[] body) {
        int status() {
            return response.statusCode();
        }

        String text() {
            return new String(body, UTF_8);
        }

        String header(String name) {
            return String.join(", ", response.headers().allValues(name));
        }

        Case.Proof form() {
            String proof = header("Sporf-Proof");
            if (proof.isEmpty()) {
                return Case.Proof.NONE;
            }
            if (proof.startsWith("v=2, static")) {
                return Case.Proof.STATIC;
            }
            return proof.contains("input=") ? Case.Proof.FOLLOW_UP : Case.Proof.SIGNED;
        }

        ResponseProof verify() throws IOException {
            InputStream sent = new ByteArrayInputStream(body);
            InputStream decoded = switch (header("Content-Encoding")) {
                case "gzip" -> new GZIPInputStream(sent);
                case "deflate" -> new InflaterInputStream(sent);
                default -> sent;
            };
            return request.verify(status(), response.headers().map(), decoded, Level.SIGNED);
        }

        /** Checks the form and the level that it gives at once. */
        ResponseProof begin(Case.Proof form) throws IOException {
            assertThat(form()).isEqualTo(form);
            ResponseProof proof = verify();
            assertThat(proof.verdict().level()).isEqualTo(form == Case.Proof.SIGNED ? Level.SIGNED : Level.ATTESTED);
            return proof;
        }

        Fetched assertProved(Case.Proof form) throws IOException {
            assertThat(begin(form).attested().join().level()).isEqualTo(Level.ATTESTED);
            return this;
        }

        Fetched withBody(byte[] other) {
            return new Fetched(request, response, other);
        }
    }
}
