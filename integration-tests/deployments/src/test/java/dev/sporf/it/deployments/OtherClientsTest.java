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
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import okhttp3.Cookie;
import okhttp3.CookieJar;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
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
        assertThat(fetch(client, "moved")).isEqualTo(Shop.CATALOGUE);
    }

    @Test
    void okHttpCoversWhatItAddsAndKeepsOnlyCoveredCookies() throws Exception {
        WebServer web = startBehindAMeddler();
        List<Cookie> kept = new CopyOnWriteArrayList<>();
        OkHttpClient client = ClientExamples.okHttp(newVerifier())
                .newBuilder()
                .cookieJar(new CookieJar() {
                    @Override
                    public void saveFromResponse(HttpUrl url, List<Cookie> cookies) {
                        kept.addAll(cookies);
                    }

                    @Override
                    public List<Cookie> loadForRequest(HttpUrl url) {
                        return kept;
                    }
                })
                .build();
        fetch(client, "account");
        assertThat(kept).extracting(Cookie::name).containsExactly("basket");
        assertThat(post(client, "order")).startsWith("hello");
        assertRejected(Cause.WRONG_REQUEST, () -> post(client, "swapped"));
        assertThat(web.count("/swapped")).isOne();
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
        assertThatThrownBy(() -> client.post()
                        .uri(shop.resolve("swapped"))
                        .body("one")
                        .retrieve()
                        .toBodilessEntity())
                .hasStackTraceContaining("the request's body was changed");
        assertThat(client.get()
                        .uri(shop.resolve("account"))
                        .retrieve()
                        .toBodilessEntity()
                        .getHeaders()
                        .get("Set-Cookie"))
                .isEqualTo(Shop.ACCOUNT.get("set-cookie"));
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

    /** nginx compresses, adds a cookie, and changes a response's body at one path and a request's at another. */
    private WebServer startBehindAMeddler() throws Exception {
        int port = Ports.free();
        shop = local(port).resolve("/shop/");
        WebServer web = web(Map.of("origin", local(port).toString()));
        nginx(port, """
                upstream shop { server 127.0.0.1:%d; }
                server {
                    listen 127.0.0.1:%d;
                    gzip on;
                    gzip_types text/plain;
                    add_header Set-Cookie route=a;
                    location /shop/swapped { proxy_pass http://shop; proxy_set_body two; }
                    location / { proxy_pass http://shop; }
                    location /shop/rewritten { proxy_pass http://shop; sub_filter hello howdy; sub_filter_types *; }
                }
                """.formatted(web.port(), port));
        return web;
    }

    private String fetch(OkHttpClient client, String path) throws IOException {
        return send(client, new Request.Builder().url(shop + path));
    }

    private String post(OkHttpClient client, String path) throws IOException {
        return send(
                client,
                new Request.Builder().url(shop + path).post(RequestBody.create("one", MediaType.get("text/plain"))));
    }

    private static String send(OkHttpClient client, Request.Builder request) throws IOException {
        try (var response = client.newCall(request.build()).execute()) {
            return response.body().string();
        }
    }
}
