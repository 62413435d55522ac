package dev.sporf.it.deployments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.testing.Ports;
import dev.sporf.interceptors.OkHttpInterceptor;
import dev.sporf.interceptors.RestClientInterceptor;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import okhttp3.Cache;
import okhttp3.Cookie;
import okhttp3.CookieJar;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.MultipartBody;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.http.HttpMethod;
import org.springframework.web.client.ResourceAccessException;
import org.springframework.web.client.RestClient;

/** The build runs this with Spring 7 and OkHttp 5, and again with Spring 6 and OkHttp 4. */
class InterceptorsTest extends Deployments {
    private static final int MAX_BYTES = 200_000;

    private URI shop;
    private WebServer web;

    private record Answer(int status, Function<String, List<String>> header, String body, Level level) {}

    @FunctionalInterface
    private interface Caller {
        Answer call(String method, String path, String body, String... headers) throws IOException;

        default Answer get(String path, String... headers) throws IOException {
            return call("GET", path, null, headers);
        }
    }

    /** nginx compresses, adds a cookie, caches one path, and meddles with a few. */
    @BeforeEach
    void start() throws Exception {
        int port = Ports.free();
        shop = local(port).resolve("/shop/");
        Files.writeString(assets().resolve("list.txt"), Shop.CATALOGUE);
        Files.writeString(assets().resolve("long.txt"), "a".repeat(MAX_BYTES + 1));
        web = web(site(local(port)));
        nginx(port, """
                proxy_cache_path cache keys_zone=shop:1m;
                upstream shop { server 127.0.0.1:%d; }
                server {
                    listen 127.0.0.1:%d;
                    gzip on;
                    gzip_types text/plain;
                    client_max_body_size 0;
                    add_header Set-Cookie route=a;
                    location / { proxy_pass http://shop; }
                    location /shop/leaflet { proxy_pass http://shop; proxy_cache shop; }
                    location /shop/swapped { proxy_pass http://shop; proxy_set_body two; }
                    location /shop/rewritten { proxy_pass http://shop; sub_filter hello howdy; sub_filter_types *; }
                    location /shop/frozen { return 304; }
                    location /shop/dropped {
                        if ($http_cache_control !~ no-cache) { return 304; }
                        if ($connection_requests != 1) { return 444; }
                        proxy_pass http://shop;
                    }
                    location /shop/diverted { return 302 /shop/catalogue; }
                }
                """.formatted(web.port(), port));
    }

    @Test
    void restClient() throws Exception {
        RestClient client = RestClient.builder()
                .requestInterceptor((request, body, next) -> {
                    request.getHeaders().setBearerAuth("sample");
                    return next.execute(request, body);
                })
                .requestInterceptor(new RestClientInterceptor(newClient(), Level.SIGNED, MAX_BYTES))
                .build();
        deliversOnlyWhatVerifies((method, path, body, headers) -> {
            RestClient.RequestBodySpec request =
                    client.method(HttpMethod.valueOf(method)).uri(shop.resolve(path));
            for (int i = 0; i < headers.length; i += 2) {
                request.header(headers[i], headers[i + 1]);
            }
            try {
                return (body == null ? request : request.body(body))
                        .exchange((sent, response) -> new Answer(
                                response.getStatusCode().value(),
                                name -> response.getHeaders().getValuesAsList(name),
                                new String(response.getBody().readAllBytes(), UTF_8),
                                RestClientInterceptor.responseTo(sent)
                                        .orElseThrow()
                                        .verdict()
                                        .level()));
            } catch (ResourceAccessException e) {
                throw (IOException) e.getCause();
            }
        });
        assertThat(client.get().uri(shop.resolve("catalogue")).retrieve().body(String.class))
                .isEqualTo(Shop.CATALOGUE);
    }

    @Test
    void okHttp() throws Exception {
        OkHttpInterceptor sporf = new OkHttpInterceptor(newVerifier(), Level.SIGNED, MAX_BYTES);
        List<Cookie> kept = new CopyOnWriteArrayList<>();
        OkHttpClient client = new OkHttpClient.Builder()
                .addNetworkInterceptor(sporf)
                .cookieJar(jarOf(kept))
                .build();
        deliversOnlyWhatVerifies(callerOf(client));
        assertThat(kept).extracting(Cookie::name).containsExactly("basket");

        RequestBody form = new MultipartBody.Builder()
                .setType(MultipartBody.FORM)
                .addFormDataPart(
                        "file",
                        "list.txt",
                        RequestBody.create(assets().resolve("list.txt").toFile(), null))
                .build();
        try (Response sent = client.newCall(new Request.Builder()
                        .url(shop + "length?q=a|b")
                        .post(form)
                        .build())
                .execute()) {
            assertThat(sent.body().string()).isEqualTo(Long.toString(form.contentLength()));
            assertThat(OkHttpInterceptor.proofOf(sent)
                            .orElseThrow()
                            .attested()
                            .join()
                            .uncovered())
                    .isEmpty();
        }

        try (Cache cache = new Cache(scratch.resolve("cache").toFile(), 1 << 20)) {
            Caller caching = callerOf(client.newBuilder().cache(cache).build());
            assertThat(caching.get("price").body()).isEqualTo("two");
            assertThat(caching.get("price", "Cache-Control", "max-age=0").body())
                    .isEqualTo("two");
            assertThat(cache.hitCount()).as("after a proved 304").isOne();
        }

        survivesADroppedRepeat(sporf);

        Caller misplaced =
                callerOf(new OkHttpClient.Builder().addInterceptor(sporf).build());
        assertThatThrownBy(() -> misplaced.get("catalogue")).hasMessageContaining("addNetworkInterceptor");
    }

    /** nginx makes up a 304, hangs up on the repeat, and passes that on once it comes on a new connection. */
    private void survivesADroppedRepeat(OkHttpInterceptor sporf) throws IOException {
        AtomicInteger attempts = new AtomicInteger();
        Caller client = callerOf(new OkHttpClient.Builder()
                .addNetworkInterceptor(chain -> {
                    attempts.incrementAndGet();
                    Response response = chain.proceed(chain.request());
                    assertThat(response.code()).isEqualTo(attempts.get() == 1 ? 503 : 200);
                    return response;
                })
                .addNetworkInterceptor(sporf)
                .build());
        assertThat(client.get("dropped", "If-None-Match", "\"1\"").body()).startsWith("hello");
        assertThat(attempts).hasValue(3);
    }

    private void deliversOnlyWhatVerifies(Caller client) throws IOException {
        Answer zipped = client.get("catalogue", "Accept-Encoding", "br, gzip");
        assertThat(zipped.body()).isEqualTo(Shop.CATALOGUE);
        assertThat(zipped.level()).isIn(Level.SIGNED, Level.ATTESTED);
        assertThat(zipped.header().apply("Content-Encoding")).isEmpty();
        assertThat(client.get("a%2Cb?q=%7C").body()).startsWith("hello");
        assertThat(client.get("stream").body()).endsWith("two\n\n");
        assertThat(client.get("account").header().apply("Set-Cookie").toString())
                .contains("basket=7")
                .doesNotContain("route");
        assertThat(client.call("HEAD", "catalogue", null).status()).isEqualTo(200);
        assertThat(client.get("empty").status()).isEqualTo(204);
        assertRejected(Cause.BODY_CHANGED, () -> client.get("rewritten"));
        assertThatThrownBy(() -> client.get("/assets/long.txt")).hasMessageContaining("limit of " + MAX_BYTES);

        // The server cuts the first range, and the cache the second.
        for (String path : List.of("/assets/list.txt", "leaflet")) {
            Answer range = client.get(path, "Range", "bytes=2-6");
            assertThat(range).extracting(Answer::status, Answer::body).containsExactly(206, "spork");
            assertThat(range.header().apply("Content-Range")).containsExactly("bytes 2-6/14500");
        }

        assertThat(client.get("price", "If-None-Match", Shop.PRICE_TAG).status())
                .isEqualTo(304);
        assertThat(client.get("leaflet", "If-None-Match", "\"1\"").body()).isEqualTo(Shop.CATALOGUE);
        assertRejected(Cause.NO_PROOF, () -> client.get("frozen", "If-None-Match", "\"1\""));

        assertThat(client.get("moved").body()).isEqualTo(Shop.CATALOGUE);
        assertThat(client.call("POST", "moved", "one").body()).isEqualTo(Shop.CATALOGUE);
        assertRejected(Cause.NO_PROOF, () -> client.get("diverted"));

        assertThat(client.call("PUT", "length", "a".repeat(3 << 20)).body()).isEqualTo(Integer.toString(3 << 20));
        assertRejected(Cause.WRONG_REQUEST, () -> client.call("POST", "swapped", "one"));
        assertThat(web.count("/swapped")).isOne();
    }

    private Caller callerOf(OkHttpClient client) {
        return (method, path, body, headers) -> {
            Request.Builder request = new Request.Builder()
                    .url(shop.resolve(path).toString())
                    .headers(okhttp3.Headers.of(headers))
                    .method(method, body == null ? null : RequestBody.create(body, MediaType.get("text/plain")));
            try (Response response = client.newCall(request.build()).execute()) {
                return new Answer(
                        response.code(),
                        response::headers,
                        Objects.requireNonNull(response.body()).string(),
                        OkHttpInterceptor.proofOf(response)
                                .orElseThrow()
                                .verdict()
                                .level());
            }
        };
    }

    private static CookieJar jarOf(List<Cookie> kept) {
        return new CookieJar() {
            @Override
            public void saveFromResponse(HttpUrl url, List<Cookie> cookies) {
                kept.addAll(cookies);
            }

            @Override
            public List<Cookie> loadForRequest(HttpUrl url) {
                return kept;
            }
        };
    }
}
