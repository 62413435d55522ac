package dev.sporf.it.extension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.it.extension.Extension.Mode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Content that reaches a tab with no response for the extension to check. */
class UnseenContentTest extends InFirefox {
    private static final String REGISTER = """
            return navigator.serviceWorker.register('/worker.js')
              .then(() => navigator.serviceWorker.ready).then(() => 'installed', () => 'refused');
            """;
    private static final String POST = "return fetch('/order', { method: 'POST' }).then(() => 'sent', () => 'refused')";

    @Test
    void addingASiteRemovesItsServiceWorkerAndWhatWasCached(@TempDir Path folder) throws Exception {
        try (Site site = new Site(folder, Map.of())) {
            site.wire.edit("/stock.json", answer -> answer.replace("7", "8"));
            site.wire.edit("/shop.js", answer -> answer.replace("= stock", "= 'old ' + stock"));
            firefox.open(site.url("/"));
            firefox.shows("#stock", "old 8 sporks");
            assertThat(firefox.run(REGISTER)).isEqualTo("installed");
            site.wire.reset();

            extension.add(site.origin, site.policy, Mode.BLOCK);
            extension.shows("failed", "not checked");
            assertThat(firefox.run(POST)).isEqualTo("refused");

            firefox.open(site.url("/about"));
            firefox.shows("h1", "About");
            assertThat(firefox.run(REGISTER)).isEqualTo("refused");
            firefox.open(site.url("/"));
            extension.shows("attested");
            assertThat(firefox.find("#stock").getText()).isEqualTo("7 sporks");
        }
    }

    /** The worker answers for /about, and lets / come from the server. */
    @ParameterizedTest
    @CsvSource({"BLOCK, /about", "BLOCK, /", "WARN, /about", "WARN, /"})
    void aServiceWorkerThatWasNotRemovedFails(Mode mode, String path, @TempDir Path folder) throws Exception {
        try (Site site = new Site(folder, Map.of())) {
            firefox.open(site.url("/order"));
            assertThat(firefox.run(REGISTER)).isEqualTo("installed");
            // Straight into the settings, since the form would remove the worker.
            extension.inOptions(() -> firefox.run("""
                    const [origin, mode, policy] = arguments;
                    const site = { version: 1, origin, mode: mode.toLowerCase(), trust: { policy } };
                    return browser.storage.local.set({ [`site.${origin}`]: site });
                    """, site.origin, mode.name(), Files.readString(site.policy)));
            extension.shows("failed", "not checked");

            firefox.open(site.url(path));
            fails(mode, "no proof", "service worker");
            assertThat(site.wire.count("GET /about")).isZero();
        }
    }

    @Test
    void aBackgroundPageThatLostItsMemoryTrustsNoOpenPageAndChecksTheNext() throws Exception {
        Site site = site(Mode.BLOCK);
        firefox.open(site.url("/about"));
        extension.shows("attested");
        assertThat(firefox.run(POST)).isEqualTo("sent");

        extension.suspend();
        assertThat(firefox.run(POST)).isEqualTo("refused");
        extension.shows("failed", "not checked");

        extension.suspend();
        firefox.open(site.url("/"));
        extension.shows("attested");

        extension.suspend();
        site.wire.edit("/about", Wire.Answer::withoutProof);
        firefox.open(site.url("/about"));
        fails(Mode.BLOCK, "has no Sporf-Proof");
    }
}
