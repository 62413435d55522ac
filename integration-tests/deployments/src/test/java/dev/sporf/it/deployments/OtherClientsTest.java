package dev.sporf.it.deployments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sporf.attest.Cause;
import dev.sporf.attest.RejectedException;
import dev.sporf.attest.testing.Ports;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.Map;
import java.util.function.Function;
import okhttp3.OkHttpClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;

class OtherClientsTest extends Deployments {
    private URI shop;

    @Test
    void okHttpDeliversOnlyWhatVerifies() throws Exception {
        startBehindAMeddler();
        OkHttpClient client = ClientExamples.okHttp(newVerifier());
        assertThat(fetch(client, "catalogue")).isEqualTo(Shop.CATALOGUE);
        assertThat(fetch(client, "a%2Cb?q=%7C")).startsWith("hello");
        assertThat(fetch(client, "stream")).endsWith("two\n\n");
        assertRejected(Cause.BODY_CHANGED, () -> fetch(client, "rewritten"));
    }

    @Test
    void restClientDeliversOnlyWhatVerifies() throws Exception {
        startBehindAMeddler();
        RestClient client = ClientExamples.restClient(newVerifier());
        Function<String, String> fetch =
                path -> client.get().uri(shop.resolve(path)).retrieve().body(String.class);
        assertThat(fetch.apply("catalogue")).isEqualTo(Shop.CATALOGUE);
        assertThat(fetch.apply("stream")).endsWith("two\n\n");
        assertThat(client.post()
                        .uri(shop.resolve("order"))
                        .body("one")
                        .retrieve()
                        .body(String.class))
                .startsWith("hello");
        assertThatThrownBy(() -> fetch.apply("rewritten"))
                .isInstanceOf(ResourceAccessException.class)
                .cause()
                .isInstanceOf(RejectedException.class)
                .hasMessageStartingWith("body changed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"sporf", "sporf-one-time"})
    void anIndependentRfc9421VerifierAcceptsOurResponsesAndNoChangedOne(String mode) throws Exception {
        assumeTrue(
                Files.isDirectory(ROOT.resolve("node_modules/http-message-signatures")),
                "npm install has not been run");
        WebServer web = web(Map.of("mode", mode));
        assertThat(node("rfc9421.js", web.url("/")))
                .containsExactly(
                        "GET /shop/hello: true",
                        "GET /shop/a%2Cb?q=%20: true",
                        "GET /shop/public: true",
                        "GET /shop/moved: true",
                        "HEAD /shop/hello: true",
                        "POST /shop/order: true",
                        "changed status: false",
                        "changed fields: false",
 "changed request: false",
                        "changed body: false",
                        "changed URL: false");
    }

    /** nginx compresses, and changes the body at one path. */
    private void startBehindAMeddler() throws Exception {
        int port = Ports.free();
        shop = local(port).resolve("/shop/");
        WebServer web = web(Map.of("origin", local(port).toString()));
        nginx(port, """
                upstream shop { server 127.0.0.1:%d; }
                server {
                    listen 127.0.0.1:%d;
                    gzip on;
                    gzip_types text/plain;
                    location / { proxy_pass http://shop; }
                    location /shop/rewritten { proxy_pass http://shop; sub_filter hello howdy; sub_filter_types *; }
                }
                """.formatted(web.port(), port));
    }

    private String fetch(OkHttpClient client, String path) throws IOException {
        var request = new okhttp3.Request.Builder().url(shop + path).build();
        try (var response = client.newCall(request).execute()) {
            return response.body().string();
        }
    }
}
