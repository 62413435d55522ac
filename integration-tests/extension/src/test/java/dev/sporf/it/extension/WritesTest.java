package dev.sporf.it.extension;

import static dev.sporf.it.extension.Firefox.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.it.extension.Extension.Mode;
import dev.sporf.it.extension.Wire.Answer;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Which writes leave, under Warn, where a failed page goes on running. */
class WritesTest extends InFirefox {
    private static final String PROOFS = "/.well-known/sporf/proofs";
    /** Five posts and a WebSocket, which the shop does not take even if it gets there. */
    private static final String WRITE_IN_EVERY_WAY = """
            const post = `fetch('${location.origin}/order', { method: 'POST' }).then(() => 'sent', () => 'refused')`;
            const script = (text) => URL.createObjectURL(new Blob([text], { type: 'text/javascript' }));
            const message = (source) => new Promise((resolve) => (source.onmessage = ({ data }) => resolve(data)));
            // Kept, so that they are not collected while their writes wait.
            const [worker, shared] = (window.workers = [
              new Worker(script(`${post}.then(postMessage)`)),
              new SharedWorker(script(`onconnect = (e) => ${post}.then((r) => e.ports[0].postMessage(r))`)),
            ]);
            const frame = document.body.appendChild(document.createElement('iframe'));
            const socket = new WebSocket('/order');
            return Promise.all([
              window.eval(post),
              fetch(arguments[0], { method: 'POST', mode: 'no-cors' }).then(() => 'sent', () => 'refused'),
              frame.contentWindow.eval(post),
              message(worker),
              message(shared.port),
              new Promise((resolve) => (socket.onerror = () => resolve())),
            ]).then((all) => [...new Set(all.filter(Boolean))].join());
            """;

    private static final String SEND =
            "return fetch(arguments[1], { method: arguments[0] }).then(() => 'sent', () => 'refused')";
    private static final String POST_FROM_OPENED =
            "return window.opened.fetch('/order', { method: 'POST' }).then(() => 'sent', () => 'refused')";

    private static Site site() {
        return site(Mode.WARN);
    }

    private static void openAFailedPage() {
        site().wire.edit("/logo.svg", Answer::withoutProof);
        firefox.open(site().url("/"));
        extension.shows("failed", "no proof");
    }

    private static void openAnotherTab() {
        firefox.run("window.opened = open('/about', 'opened')");
        eventually().until(() -> Boolean.TRUE.equals(firefox.run("return window.opened.document.title === 'About'")));
    }

    @AfterEach
    void closeTheOtherTab() {
        extension.inBrowser(
                "gBrowser.removeTabs(gBrowser.tabs.filter((tab) => tab.label === 'About' && tab !== gBrowser.tabs[0]))");
        firefox.driver.switchTo().window(firefox.driver.getWindowHandle());
    }

    @Test
    void anAttestedPageSendsFromItselfItsFramesAndItsWorkers() {
        firefox.open(site().url("/about"));

        assertThat(firefox.run(WRITE_IN_EVERY_WAY, other.url("/order"))).isEqualTo("sent");
        assertThat(site().wire.count("POST /order")).isEqualTo(4);
        assertThat(site().wire.count("GET /order")).as("the WebSocket").isPositive();
        assertThat(other.wire.count("POST /order")).isOne();
    }

    @Test
    void aFailedPageSendsNothingFromItselfItsFramesOrItsWorkers() throws Exception {
        openAFailedPage();

        assertThat(firefox.run(WRITE_IN_EVERY_WAY, other.url("/order"))).isEqualTo("refused");
        firefox.run("document.forms[0].requestSubmit()");
        extension.inPopup(() -> firefox.shows("#writes", "Not sent: 7"));
        firefox.run("addEventListener('pagehide', () => navigator.sendBeacon('/order'))");
        firefox.open(site().url("/about"));
        extension.shows("attested");
        assertThat(site().wire.requests).noneMatch(line -> line.contains("/order"));
        assertThat(other.wire.requests).isEmpty();
    }

    @Test
    void ofTheEndpointsOnlyAPostForProofsSkipsTheWait() {
        openAFailedPage();

        assertThat(firefox.run(SEND, "POST", PROOFS)).isEqualTo("sent");
        assertThat(firefox.run(SEND, "PUT", PROOFS)).isEqualTo("refused");
        assertThat(firefox.run(SEND, "POST", "/.well-known/sporf/health")).isEqualTo("refused");
    }

    @Test
    void aWaitingFormIsDroppedIfTheFollowUpFails() throws Exception {
        CompletableFuture<Void> hold = site().wire.holdFollowUps();
        firefox.open(site().url("/"));
        extension.shows("signed");
        firefox.run("document.forms[0].requestSubmit()");
        extension.inPopup(() -> firefox.shows("#writes", "Waiting for the attestation: 1 write"));

        site().wire.edit(PROOFS, answer -> new Answer(answer.status(), answer.headers(), "no proofs"));
        hold.complete(null);
        extension.inPopup(() -> firefox.shows("#writes", "Not sent: 1"));
        assertThat(site().wire.count("POST /order")).isZero();
    }

    @Test
    void thePageBeforeDoesNotClearAFormThatIsSentAtOnce() throws Exception {
        firefox.open(site().url("/about"));
        extension.shows("attested");

        site().wire
                .edit("/", answer -> answer.replace("</form>", "</form><script>document.forms[0].submit()</script>"));
        firefox.driver.get(site().url("/"));
        extension.inPopup(() -> firefox.shows("#writes", "Not sent: 1"));
        assertThat(site().wire.count("POST /order")).isZero();
    }

    @Test
    void anAttestedTabDoesNotClearAFailedPagesForm() throws Exception {
        firefox.open(site().url("/about?opener"));
        openAnotherTab();
        assertThat(firefox.run(POST_FROM_OPENED)).isEqualTo("sent");
        firefox.driver.switchTo().window(firefox.driver.getWindowHandle());

        openAFailedPage();
        firefox.run("Object.assign(document.forms[0], { target: 'opened' }).submit()");
        extension.inPopup(() -> firefox.shows("#writes", "Not sent: 1"));
        assertThat(site().wire.count("POST /order")).isOne();
    }

    @Test
    void aTabThatAFailedPageOpensFailsToo() {
        openAFailedPage();
        openAnotherTab();

        assertThat(firefox.run(POST_FROM_OPENED)).isEqualTo("refused");
        extension.inBrowser("gBrowser.selectedTab = gBrowser.tabs.find((tab) => tab.label === 'About')");
        extension.shows("failed", "no proof");
    }
}
