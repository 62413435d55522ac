package dev.sporf.it.deployments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Cause;
import dev.sporf.attest.Level;
import dev.sporf.attest.testing.Ports;
import dev.sporf.attest.testing.Programs;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Static files behind nginx's cache, which ignores a client's {@code no-cache}. */
class CachedFilesTest extends Deployments {
    private static final String CSP = "content-security-policy";

    private URI assets;
    private WebServer web;

    @BeforeEach
    void start() throws Exception {
        Programs.require("nginx");
        int port = Ports.free();
        assets = local(port).resolve("/assets/");
        for (String name : List.of("first.html", "page.html", "stripped.html", "changed.html")) {
            Files.writeString(assets().resolve(name), "<p>Hello");
        }
        Files.writeString(assets().resolve("large.html"), "<p>Hello".repeat(300_000));
        web = web(Ports.free(), "/", site(local(port)));
        nginx(port, """
                proxy_cache_path cache keys_zone=files:1m;
                upstream shop { server 127.0.0.1:%d max_fails=0; }
                server {
                    listen 127.0.0.1:%d;
                    proxy_cache files;
                    location / { proxy_pass http://shop; }
                    location /assets/stripped { proxy_pass http://shop; proxy_hide_header Content-Security-Policy; }
                    location /assets/changed {
                        proxy_pass http://shop;
                        proxy_hide_header Content-Security-Policy;
                        add_header Content-Security-Policy "default-src *";
                    }
                }
                """.formatted(web.port(), port));
        awaitStatic(web.url("/assets/first.html"));
    }

    @Test
    void aCopyOfTheFirstResponseVerifiesAfterARestart() throws Exception {
        for (String name : List.of("page.html", "large.html")) {
            plain(assets.resolve(name));
        }
        web.close();
        web = restart(web);

        for (String name : List.of("page.html", "large.html")) {
            for (int visitor = 0; visitor < 2; visitor++) {
                var response = newClient().send(get(assets.resolve(name)));
                assertThat(response.verdict().level()).isEqualTo(Level.ATTESTED);
                assertThat(response.headers().allValues(CSP)).containsExactly("sandbox");
            }
            assertThat(web.count(name))
                    .as("the request that teaches the new run")
                    .isOne();
        }

        web.close();
        web = restart(web);
        assertThat(node("fetch.js", policyFile(), assets.resolve("page.html"))).containsExactly("ATTESTED ATTESTED");
        assertThat(web.count("page.html")).isOne();
    }

    @Test
    void aCopyVerifiesAfterADeployThatOnlyChangesDates() throws Exception {
        URI page = assets.resolve("page.html");
        String modified = plain(page).headers().firstValue("Last-Modified").orElseThrow();
        web.close();
        Files.setLastModifiedTime(assets().resolve("page.html"), FileTime.fromMillis(1_000_000_000_000L));
        web = restart(web);

        var response = newClient().send(get(page));

        assertThat(response.verdict().level()).isEqualTo(Level.ATTESTED);
        assertThat(response.headers().map()).containsKey(CSP).doesNotContainKeys("etag", "last-modified");
        assertThat(response.unverifiedHeaders().allValues("Last-Modified")).containsExactly(modified);
        assertThat(node("fetch.js", policyFile(), page)).containsExactly("ATTESTED ATTESTED");
    }

    @Test
    void aCopyOfAFileThatChangedBeforeARestartIsRejected() throws Exception {
        plain(assets.resolve("page.html"));
        web.close();
        Files.writeString(assets().resolve("page.html"), "<p>Howdy");
        web = restart(web);

        assertRejected(Cause.PROOF_UNAVAILABLE, () -> newClient().send(get(assets.resolve("page.html"))));
    }

    @Test
    void aStrippedOrChangedFieldIsNamed() throws Exception {
        for (String name : List.of("stripped.html", "changed.html")) {
            assertRejected(Cause.BAD_SIGNATURE, () -> newClient().send(get(assets.resolve(name))))
                    .hasMessageContaining(CSP);
            assertThat(node("fetch.js", policyFile(), assets.resolve(name))).containsExactly("bad signature");
        }
    }
}
