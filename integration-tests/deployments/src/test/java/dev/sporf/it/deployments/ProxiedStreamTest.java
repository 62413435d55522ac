package dev.sporf.it.deployments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.ServerEvent;
import dev.sporf.attest.VerifiedStream;
import dev.sporf.attest.testing.Ports;
import dev.sporf.attest.testing.Programs;
import jakarta.servlet.AsyncContext;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Streams through nginx. An event is written only once the last has been read, so a buffered one is a hang. */
class ProxiedStreamTest extends Deployments {
    private WebServer web;
    private URI shop;

    @ParameterizedTest(name = "gzip {0}, HTTP/{1} to the server")
    @CsvSource({"off, 1.0", "on, 1.0", "on, 1.1"})
    void eachEventPassesAtOnceAndOnlyTheApplicationEndsTheStream(String gzip, String version) throws Exception {
        proxy("gzip %s; gzip_types *; proxy_http_version %s;".formatted(gzip, version));
        HttpHeaders raw =
                HTTP.send(request("stream"), BodyHandlers.discarding()).headers();
        assertThat(raw.firstValue("Content-Encoding").isPresent()).isEqualTo(gzip.equals("on"));

        try (VerifiedStream stream = open("open?silent")) {
            AsyncContext context = openContext(web);
            exchange(context, stream, "one");
            exchange(context, stream, "two");
            context.complete();
            assertThat(stream.nextEvent()).isEmpty();
        }
        try (VerifiedStream stream = open("open")) {
            assertThat(stream.nextEvent().orElseThrow().data()).isEqualTo("one");
            web.close();
            assertRejected(Cause.CUT_OFF, stream::nextEvent);
        }
    }

    @Test
    void anEventThatTheProxyChangesIsRejected() throws Exception {
        proxy("sub_filter 'data: two' 'data: ten'; sub_filter_types *;");
        try (VerifiedStream stream = open("stream")) {
            assertThat(stream.nextEvent().orElseThrow().data()).isEqualTo("one");
            assertRejected(Cause.BODY_CHANGED, stream::nextEvent);
        }
    }

    @Test
    void aCacheThatKeepsAllItCanGivesAVisitorNoFrames() throws Exception {
        proxy("proxy_cache shop; proxy_cache_valid 1h; proxy_ignore_headers Cache-Control X-Accel-Buffering;");
        try (VerifiedStream stream = open("stream")) {
            assertThat(stream.body().readAllBytes()).asString().isEqualTo("data: one\n\ndata: two\n\n");
        }
        assertThat(plain(shop.resolve("stream")).body()).asString().isEqualTo("data: one\n\ndata: two\n\n");
    }

    /** The handler starts its async cycle after its first flush. */
    static AsyncContext openContext(WebServer server) {
        return eventually().until(server.shop.openStreams::poll, Objects::nonNull);
    }

    static void exchange(AsyncContext context, VerifiedStream stream, String data) throws IOException {
        context.getResponse().getWriter().print("data: " + data + "\n\n");
        context.getResponse().flushBuffer();
        ServerEvent event = stream.nextEvent().orElseThrow();
        assertThat(event.data()).isEqualTo(data);
        assertThat(event.awaitAttested().level()).isEqualTo(Level.ATTESTED);
    }

    private void proxy(String directives) throws Exception {
        Programs.require("nginx");
        int port = Ports.free();
        web = web(Map.of("origin", local(port).toString()));
        shop = local(port).resolve("/shop/");
        nginx(port, """
                proxy_cache_path cache keys_zone=shop:1m;
                server { listen 127.0.0.1:%d; location / { proxy_pass http://127.0.0.1:%d; %s } }
                """.formatted(port, web.port(), directives));
    }

    private VerifiedStream open(String path) throws Exception {
        return newClient().stream(request(path), Level.SIGNED);
    }

    private HttpRequest request(String path) {
        return HttpRequest.newBuilder(shop.resolve(path))
                .header("Accept-Encoding", "gzip")
                .build();
    }
}
