package dev.sporf.it.extension;

import static dev.sporf.it.extension.Firefox.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Evidence;
import dev.sporf.attest.Policy;
import dev.sporf.it.extension.Extension.Mode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The plain site, with nothing wrong. */
class CleanVisitTest extends InFirefox {
    @ParameterizedTest
    @EnumSource
    void pagesRedirectsAndBackAreAttested(Mode mode) throws Exception {
        Site site = site(mode);
        firefox.open(site.url("/"));
        firefox.shows("#stock", "7 sporks");
        extension.shows("attested", "no TPM");
        extension.inPopup(() -> {
            firefox.find("#resource-count").click();
            firefox.shows("#resource-list", "/shop.js", "/shop.css", "/logo.svg", "/stock.json");
        });

        site.wire.reset();
        firefox.leaveBy(() -> firefox.find("#about").click());
        firefox.shows("h1", "About");
        extension.shows("attested");
        assertThat(site.wire.count(Wire.FOLLOW_UP)).isPositive();

        firefox.leaveBy(() -> firefox.run("history.back()"));
        firefox.shows("#stock", "7 sporks");
        extension.shows("attested");
        assertThat(site.wire.requests)
                .contains("GET / with nonce", "GET /shop.js with nonce", "GET /logo.svg with nonce");
    }

    @ParameterizedTest
    @EnumSource
    void staticFilesComeFromTheCacheAndAreCheckedAgain(Mode mode) throws Exception {
        Site site = site(mode);
        firefox.open(site.url("/gallery?folder=assets"));
        extension.shows("attested");

        site.wire.reset();
        firefox.open(site.url("/gallery?folder=assets&again"));
        extension.shows("attested");
        assertThat(firefox.run("return [...document.images].every((image) => image.naturalWidth === 9)"))
                .isEqualTo(true);
        assertThat(Set.copyOf(site.wire.notModified)).hasSize(10);
        assertThat(site.wire.count(Wire.FOLLOW_UP)).isPositive();
        extension.inPopup(() -> {
            firefox.find("#resource-count").click();
            firefox.shows("#resource-list", "/assets/0.js", "/assets/3.css", "/assets/9.svg");
        });
    }

    @ParameterizedTest
    @EnumSource
    void aFormWaitsUntilThePageIsAttested(Mode mode) throws Exception {
        Site site = site(mode);
        CompletableFuture<Void> hold = site.wire.holdFollowUps();
        firefox.open(site.url("/"));
        firefox.shows("#stock", "7 sporks");
        extension.shows("signed");
        firefox.run("document.forms[0].requestSubmit()");
        extension.inPopup(() -> firefox.shows("#writes", "Waiting for the attestation: 1 write"));
        assertThat(site.wire.count("POST /order")).isZero();

        hold.complete(null);
        firefox.shows("h1", "Ordered");
        extension.shows("attested");
    }

    @Test
    void thePopupNamesTheServerAndSavesEvidenceThatJavaAccepts() throws Exception {
        Site site = site(Mode.BLOCK);
        firefox.open(site.url("/scripted?script=" + other.url("/made/0.js")));
        extension.shows("attested", "1 unverified");
        Path file = firefox.downloads.resolve("localhost.evidence.json");
        extension.inPopup(() -> {
            firefox.shows("#unverified", other.url("/made/0.js"), "script");
            firefox.find("#evidence").click();
            Evidence evidence =
                    eventually().until(() -> Evidence.verify(file, Policy.read(site.policy)), saved -> true);
            assertThat(evidence.body()).asString().contains("<h1>Scripted</h1>");
            assertThat(file).content().contains("\"version\": 2");
            assertThat(evidence.verdict().uncovered()).doesNotContain("request fields", "request body");
            firefox.shows("#server", "Server", "Attested at", "proves nothing about the machine");
            assertThat(evidence.verdict().toString())
                    .contains(firefox.find("#server dd").getText());
            firefox.photograph("attested", "body");
        });

        firefox.open(site.url("/scripted?again&script=" + other.url("/made/0.js")));
        extension.shows("attested", "1 unverified");
        assertThat(other.wire.requests).containsOnly("GET /made/0.js");
    }

    @Test
    void aDownloadNeedsAProofButIsListedAsUnverified() throws Exception {
        Site site = site(Mode.BLOCK);
        firefox.open(site.url("/about"));
        firefox.run("location = '/receipt'");
        eventually().until(() -> Files.readString(firefox.downloads.resolve("receipt.txt")), "One spork."::equals);
        extension.shows("attested", "1 unverified");
        firefox.run("Object.assign(document.createElement('a'), { href: '/stock.json', download: '' }).click()");
        eventually()
                .until(() -> Files.readString(firefox.downloads.resolve("stock.json"))
                        .contains("7 sporks"));
        assertThat(site.wire.requests).contains("GET /stock.json with nonce");

        site.wire.edit("/receipt", Wire.Answer::withoutProof);
        firefox.run("location = '/receipt'");
        fails(Mode.BLOCK, "/receipt", "no proof");
    }

    @Test
    void aSandboxedFrameIsAttested() throws Exception {
        firefox.open(site(Mode.BLOCK).url("/about"));
        firefox.run("""
                const frame = Object.assign(document.createElement('iframe'), { sandbox: '', src: '/order' });
                return new Promise((resolve) => (document.body.appendChild(frame).onload = () => resolve()));
                """);

        assertThat(firefox.run("return fetch('/order', { method: 'POST' }).then(({ ok }) => ok)"))
                .isEqualTo(true);
        extension.shows("attested");
    }

    @Test
    void anotherPortOfTheSameHostIsLeftAlone() {
        other.wire.edit("/", Wire.Answer::withoutProof);
        firefox.open(other.url("/"));
        firefox.leaveBy(() -> firefox.find("#order").click());

        firefox.shows("h1", "Ordered");
        extension.shows("off");
        assertThat(other.wire.requests).noneMatch(line -> line.contains("nonce") || line.contains("sporf"));
    }
}
