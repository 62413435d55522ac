package dev.sporf.chat.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.chat.Chat;
import dev.sporf.chat.Eventually;
import dev.sporf.internal.reserved.ReservedContexts;
import dev.sporf.messaging.Envelope;
import dev.sporf.messaging.Outbox;
import dev.sporf.messaging.SequenceStore;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;

/** The page in Chromium, against the demo. */
class PageTest {
    private static final String ATTESTED = "#messages [data-state=attested]";

    private static Browser browser;
    private static Demo demo;

    /** Here and not before all, so that a missing browser shows as skipped tests. */
    @BeforeEach
    void openTheLobby() throws Exception {
        if (browser == null) {
            browser = new Browser();
        }
        browser.driver.get("about:blank");
        browser.driver.get(demo.north.url().toString());
        browser.await(ATTESTED, "Welcome!");
        browser.await("#status", "Server attested");
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        demo = Demo.start(new Demo.Settings(0, folder, "software", 500));
    }

    @AfterEach
    void noScriptFailedOrBrokeTheContentSecurityPolicy() {
        if (browser != null) {
            assertThat(browser.driver.manage().logs().get("browser").getAll())
                    .extracting(LogEntry::getMessage)
                    .noneMatch(line -> line.contains("Uncaught") || line.contains("Content Security Policy"));
        }
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.close();
        }
        demo.close();
    }

    @Test
    void aReplyWaitsUntilTheMessageBeforeItIsAttested() throws Exception {
        browser.driver.executeScript("""
                new MutationObserver(() => {
                  const reply = document.querySelector('#replies .badge')?.textContent;
                  const seen = [...document.querySelectorAll('#messages .remote .badge')].at(-1).textContent;
                  if (reply) (window.states ??= new Set()).add(`${reply} / ${seen}`);
                }).observe(document.body, { subtree: true, childList: true });
                """);
        browser.replyOn("#messages .remote[data-state=signed]", "a quick answer");
        browser.holdProofs();
        browser.click("#greet");
        browser.await("#replies", "Queued");
        browser.releaseProofs();
        browser.await(ATTESTED, "a quick answer");

        assertThat(browser.driver.executeScript("return [...window.states].join('\\n')"))
                .asString()
                .startsWith("Queued until what you saw is attested / Signed, not yet attested")
                .endsWith("Sending / Attested");
        assertThat(browser.driver.findElement(By.id("pretend")).getText()).contains("proves nothing about the machine");
    }

    @Test
    void aReplyThatTheServerRefusesIsNotSent() throws Exception {
        browser.driver.executeScript("document.getElementById('user').value = 'a@b'");
        browser.driver.findElement(By.id("text")).sendKeys("hello", Keys.ENTER);

        browser.await("#replies", "with no @");
        assertThat(browser.texts("#replies .badge")).containsExactly("Not sent");
    }

    @Test
    void markupStaysTextAndTheKeyboardIsEnough() throws Exception {
        new Actions(browser.driver)
                .sendKeys(Keys.TAB, Keys.TAB, Keys.TAB, Keys.TAB, "<i>eve</i>")
                .sendKeys(Keys.TAB, Keys.TAB, Keys.TAB, "<img src=x onerror=alert(1)>", Keys.ENTER)
                .perform();

        browser.await(ATTESTED + " .text", "<img src=x onerror=alert(1)>");
        assertThat(browser.texts("#messages bdi")).contains("<i>eve</i>");
        assertThat(browser.texts("#messages img, #messages i")).isEmpty();
    }

    @Test
    void openingARoomAfterABurstCostsOneCheckOnEachSide() throws Exception {
        browser.click("#burst");
        browser.await("#room-builds", "214 unverified");
        browser.click("#outcome a");

        browser.await("#messages .note", "214 messages, 1 signature check");
        browser.await("#checks", "214 messages with 1 signature check");
        browser.await(ATTESTED, texts -> texts.size() == 214);
    }

    @Test
    void aTamperedResponseIsRejected() throws Exception {
        browser.click("#tamper");

        browser.await("#warning [data-state=rejected]", "bad signature");
        browser.await("#warning", "attested again");
    }

    @Test
    void aForgeryIsRefusedByTheServerAndByTheBrowser() throws Exception {
        browser.click("#forge");

        browser.await("#messages .note", "north refused a message");
        browser.await("#messages .note", "Your browser refused a message: bad signature");
        assertThat(browser.texts("body")).noneMatch(text -> text.contains("password"));
    }

    @Test
    void theBrowserRefusesAReplayAndAnotherServersUser() throws Exception {
        SigningKey southKey = SigningKey.fromPem(demo.south.settings.state().resolve("south/messages.key"));
        try (Outbox south =
                Outbox.builder(southKey, Chat.CONTEXT, SequenceStore.inMemory()).build()) {
            Envelope genuine =
                    south.send("dave@south", "random", "once".getBytes(UTF_8)).join();
            Envelope presumptuous =
                    south.send("alice@north", "random", "never".getBytes(UTF_8)).join();
            Envelope old = version1(
                    southKey,
                    south.send("erin@south", "random", "old".getBytes(UTF_8)).join());
            demo.north.store.addHistory(List.of(old, genuine, genuine, presumptuous), List.of());
        }
        try (Outbox newStore =
                Outbox.builder(southKey, Chat.CONTEXT, SequenceStore.inMemory()).build()) {
            Envelope sameNumber = newStore.send("dave@south", "random", "afresh".getBytes(UTF_8))
                    .join();
            demo.north.store.addHistory(List.of(sameNumber), List.of());
        }
        browser.click("#room-random");

        browser.await("#messages .note", "it is a replay");
        browser.await("#messages .note", "south signed it for another server’s user");
        assertThat(browser.texts("#messages .text")).containsExactly("old", "once", "afresh");
    }

    /** The same message without its origin and run, as a history from release 1 has it. */
    private static Envelope version1(SigningKey key, Envelope envelope) throws Exception {
        byte[] current = envelope.signedBytes();
        byte[] signed = ByteBuffer.allocate(current.length - 12)
                .put(current, 0, 31)
                .put(current, 43, current.length - 43)
                .put(14, (byte) 1)
                .array();
        try (SignQueue signer =
                ReservedContexts.signQueue(key, "sporf/channel/chat").build()) {
            byte[] signature = signer.submit(signed).join();
            return Envelope.parse(ByteBuffer.allocate(signed.length + 2 + signature.length)
                    .put(signed)
                    .putShort((short) signature.length)
                    .put(signature)
                    .array());
        }
    }

    @Test
    void anUnapprovedFileDropsRepliesUntilTheMachineReboots() throws Exception {
        browser.replyOn("#warning [data-state=rejected]", "a secret");
        browser.click("#load");
        browser.await("#warning [data-state=rejected]", "unapproved-plugin.jar");
        browser.await("#replies [data-state=rejected]", "Not sent");

        browser.driver.navigate().refresh();
        browser.await("#warning [data-state=rejected]", "unapproved software");
        browser.click("#reboot");
        browser.await(ATTESTED, "Welcome!");
        assertThat(browser.texts("#messages .text")).doesNotContain("a secret");
    }

    @Test
    void aRebootLosesAProofAndKeepsTheReplyForARetry() throws Exception {
        browser.replyOn("#warning [data-state=unavailable]", "still there?");
        browser.click("#reboot");
        browser.await("#warning [data-state=unavailable]", "proof unavailable");
        browser.await("#warning", "attested again");
        browser.await("#replies", "Kept");
        assertThat(new Visitor(demo.north).read("lobby")).noneMatch(line -> line.contains("still there?"));

        browser.click("#replies button");
        browser.await(ATTESTED, "still there?");
        Visitor south = new Visitor(demo.south);
        Eventually.holds(
                "south has it", () -> south.read("lobby").stream().anyMatch(line -> line.endsWith("still there?")));
    }

    @Test
    void aPhoneNeedsNoSidewaysScrolling() throws Exception {
        new Visitor(demo.north).say("lobby", "W".repeat(32), "W".repeat(300));
        browser.await("#messages .text", "WWW");
        browser.driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", 360, "height", 740, "deviceScaleFactor", 1, "mobile", false));
        try {
            assertThat(browser.driver.executeScript("""
                    return [document.documentElement, document.getElementById('scroller')]
                      .map((box) => box.scrollWidth - box.clientWidth)
                    """)).isEqualTo(List.of(0L, 0L));
        } finally {
            browser.driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
        }
    }
}
