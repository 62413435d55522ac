package dev.sporf.it.extension;

import static dev.sporf.it.extension.Firefox.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.it.extension.Extension.Mode;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A page that reads the {@link Ticker}. Its scripts note all that they get in {@code got}. */
class StreamsTest extends InFirefox {
    private static final String ONE = "data: one\n\n";
    private static final String TWO = "data: two\n\n";
    private static final String POST = "return fetch('/order', { method: 'POST' }).then(() => 'sent', () => 'refused')";
    private static final String READ = """
            .then(async ({ body }) => {
              const reader = body.pipeThrough(new TextDecoderStream()).getReader();
              for (let next; !(next = await reader.read()).done; ) got += next.value;
            }).then(() => (got += 'end'), (error) => (got += error.cause ?? 'error'));
            """;
    private static final String FETCH =
            "fetch('/ticker', { signal: (window.closer = new AbortController()).signal })" + READ;
    private static final String XHR = """
            const request = Object.assign(new XMLHttpRequest(), {
              onprogress: () => (got = request.responseText),
              onload: () => (got += 'end'),
            });
            request.open('GET', '/ticker');
            request.send();
            """;

    private static void start(Site site, String script, String first) {
        firefox.open(site.url("/about"));
        firefox.run("""
                window.got = '';
                document.body.append(Object.assign(document.createElement('script'), { type: 'module', text: arguments[0] }));
                """, script);
        gets(first);
    }

    private static void gets(String all) {
        eventually().untilAsserted(() -> assertThat(firefox.run("return got")).isEqualTo(all));
    }

    private static void popupLists(String progress) throws Exception {
        extension.inPopup(() -> {
            firefox.find("#resource-count").click();
            firefox.shows("#resource-list", "/ticker", progress);
            assertThat(firefox.run("return document.getElementById('unverified').hidden"))
                    .isEqualTo(true);
        });
    }

    @ParameterizedTest
    @EnumSource
    void aScriptGetsTheApplicationsBytesAsTheyAreAttested(Mode mode) throws Exception {
        Site site = site(mode);
        start(site, mode == Mode.WARN ? FETCH : XHR, ONE);
        extension.shows("attested");
        assertThat(firefox.run(POST)).isEqualTo("sent");
        extension.shows("attested");

        CompletableFuture<Void> hold = site.wire.holdFollowUps();
        site.ticker.send("two");
        popupLists("open stream, 11 bytes attested");
        gets(ONE);

        site.ticker.end();
        gets(ONE + TWO + "end");
        extension.shows("signed");
        hold.complete(null);
        extension.shows("attested");
        popupLists("ended stream, 22 bytes attested");

        start(site, FETCH, ONE);
        assertThat(site.ticker.cookie)
                .contains("ticker=" + URI.create(site.origin).getPort());
    }

    @ParameterizedTest
    @ValueSource(strings = {"changed", "dropped", "foreign"})
    void aWrongChunkFailsThePageAndIsNotPassedOn(String fault) throws Exception {
        Site site = site(Mode.WARN);
        AtomicReference<String> foreign = new AtomicReference<>();
        if (fault.equals("foreign")) {
            start(site, FETCH, ONE);
            site.wire.editFrames(frames -> {
                foreign.compareAndSet(null, frames);
                return frames;
            });
            site.ticker.send("two");
            gets(ONE + TWO);
        }
        start(site, FETCH, ONE);
        site.wire.editFrames(frames -> !frames.contains("two")
                ? frames
                : switch (fault) {
                    case "changed" -> frames.replace("data: two", "data: owt");
                    case "dropped" -> "";
                    default -> foreign.get();
                });
        site.ticker.send("two");
        site.ticker.end();

        fails(Mode.WARN, "/ticker", "body changed");
        assertThat(firefox.run(POST)).isEqualTo("refused");
        gets(ONE);
    }

    @Test
    void anUnapprovedFileFailsAnOpenStream(@TempDir Path folder) throws Exception {
        try (Site site = new Site(folder, Map.of())) {
            extension.add(site.origin, site.policy, Mode.WARN);
            start(site, FETCH, ONE);
            extension.shows("attested");

            site.filter.measure(Files.writeString(folder.resolve("plugin.jar"), "unapproved"));
            site.ticker.send("two");
            fails(Mode.WARN, "/ticker", "unapproved software", "plugin.jar");
            gets(ONE);
        }
    }

    @Test
    void aCutStreamIsNoAttackAndNeverSeemsWhole() throws Exception {
        Site site = site(Mode.BLOCK);
        start(site, FETCH, ONE);
        site.ticker.cut();
        popupLists("stopped stream, 11 bytes attested");
        assertThat(firefox.run(POST)).isEqualTo("sent");
        gets(ONE);

        start(site, """
                window.events = Object.assign(new EventSource('/ticker'), {
                  onmessage: ({ data }) => (got += data),
                  onerror: () => (got += events.readyState === EventSource.CONNECTING ? ' reconnects' : ' gave up'),
                });
                """, "one");
        site.ticker.cut();
        eventually().until(() -> firefox.run("return got").toString().startsWith("one reconnects"));
        extension.shows("attested");
    }

    @Test
    void onlyAnEventStreamTakesAProxysErrorForAnOutage() throws Exception {
        Site site = site(Mode.WARN);
        String ask =
                "return fetch('/stock.json', { headers: { Accept: arguments[0] } }).then(() => 'shown', () => 'error')";
        site.wire.edit("/stock.json", answer -> answer.withoutProof().withStatus(502));
        firefox.open(site.url("/about"));
        assertThat(firefox.run(ask, "text/event-stream")).isEqualTo("error");
        assertThat(firefox.run(POST)).isEqualTo("sent");

        firefox.run(ask, "text/plain");
        fails(Mode.WARN, "/stock.json", "no proof");
    }

    @Test
    void aPageThatClosesABusyStreamStillWrites() throws Exception {
        Site site = site(Mode.BLOCK);
        start(site, FETCH, ONE);
        CompletableFuture<Void> hold = site.wire.holdFollowUps();
        site.ticker.send("two");
        site.wire.editFrames(frames -> "");
        site.ticker.send("on its way");
        firefox.run("closer.abort()");
        hold.complete(null);

        popupLists("stopped stream");
        assertThat(firefox.run(POST)).isEqualTo("sent");
        extension.shows("attested");
    }

    @Test
    void aPagesOwnClientGetsItsFramesUnlessTheyAreChanged() throws Exception {
        Site site = site(Mode.WARN);
        String script = """
                const { Client, Policy } = await import('/lib/sporf.js');
                const client = new Client({ policy: Policy.parse(String.raw`%s`) });
                client.stream('/ticker')%s
                """.formatted(Files.readString(site.policy), READ);
        start(site, script, ONE);
        site.ticker.send("two");
        gets(ONE + TWO);
        site.ticker.cut();
        gets(ONE + TWO + "cut off");
        extension.shows("attested");

        start(site, script, ONE);
        site.wire.editFrames(frames -> frames.replace("data: two", "data: owt"));
        site.ticker.send("two");
        site.ticker.end();
        fails(Mode.WARN, "/ticker", "body changed");
        gets(ONE + "cut off");
    }
}
