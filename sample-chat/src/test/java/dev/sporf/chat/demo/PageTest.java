package dev.sporf.chat.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.chat.Chat;
import dev.sporf.chat.Eventually;
import dev.sporf.internal.reserved.ReservedContexts;
import dev.sporf.messaging.Envelope;
import dev.sporf.messaging.Outbox;
import dev.sporf.messaging.SequenceStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;

/** The page in Chromium, against the demo. */
class PageTest {
    private static final String ATTESTED = "#messages [data-state=attested]";
    private static final String LOSE_ANSWERS = """
            const response = await send();
            if (request.method === 'POST') throw new TypeError('Failed to fetch');
            return response;
            """;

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
            browser.driver.executeScript("localStorage.clear(); sessionStorage.clear()");
            browser.driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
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
        browser.say("hello");

        browser.await("#replies", "with no @");
        assertThat(browser.texts("#replies .badge")).containsExactly("Not sent");
    }

    @Test
    void aReplyGoesToTheChosenRoomWhileTheServerIsSlow() throws Exception {
        browser.network("return request.url.endsWith('/api/server') ? new Promise(() => {}) : send()");
        browser.click("#room-random");
        browser.say("meant for random");
        browser.await("#replies li", List::isEmpty);

        assertThat(browser.texts("#title")).containsExactly("# random");
        assertThat(roomsWith("meant for random")).containsExactly("random");
    }

    @Test
    void anOutageIsNoAttackAndItsRepliesOutliveAReloadInTheirRooms() throws Exception {
        String text = "written in an outage";
        browser.network("""
                if (window.proxyKnows) return new Response('', {status: 502});
                window.proxyKnows = true;
                throw new TypeError('Failed to fetch');
                """);
        browser.click("#room-random");
        browser.await("#warning [data-state=offline]", "The server did not answer.");
        assertThat(browser.texts("#warning").get(0)).doesNotContain("changed", "rejected");
        browser.say(text);
        browser.await("#replies .badge", "Kept");
        browser.click("#room-lobby");
        browser.driver.findElement(By.id("text")).sendKeys("a draft");

        browser.driver.navigate().refresh();
        browser.choose("Edit");
        browser.await("#title", "random");
        browser.say("!");
        browser.await(ATTESTED, text + "!");
        assertThat(roomsWith(text + "!")).containsExactly("random");
        assertThat(browser.texts("#replies .byline small, #replies .text")).containsExactly("to #lobby", "a draft");

        browser.choose("Discard");
        browser.driver.navigate().refresh();
        browser.await(ATTESTED, text);
        assertThat(browser.texts("#replies li")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"queue.terminate(), offline", "queue.enqueue(bytes.reverse()), rejected"})
    void aCutStreamIsAnOutageAndAChangedOneIsNot(String fault, String state) throws Exception {
        browser.network("""
                const response = await send();
                if (!request.url.endsWith('/api/changes')) return response;
                window.network = undefined;
                const faulty = new TransformStream({transform: (bytes, queue) => %s});
                return new Response(response.body.pipeThrough(faulty), response);
                """.formatted(fault));
        browser.click("#room-random");

        browser.await("#warning [data-state=" + state + "]", "Since then");
        browser.await(".actions button:disabled", List::isEmpty);
    }

    @Test
    void aReplyWhoseAnswerWasLostShowsOnce() throws Exception {
        browser.network(LOSE_ANSWERS);
        browser.say("answer lost");

        browser.await("#warning", "Since then");
        browser.await(ATTESTED, "answer lost");
        assertThat(browser.texts(".text")).containsOnlyOnce("answer lost");
    }

    @Test
    void aRetryOfAStoredReplyPostsNothing() throws Exception {
        browser.network("if (request.url.includes('?after=')) await new Promise(() => {});" + LOSE_ANSWERS);
        browser.say("retried");
        browser.await("#replies .badge", "Not confirmed");
        assertThat(browser.texts("#replies button")).containsExactly("Retry", "Discard");
        browser.click("#room-random");
        browser.driver.navigate().refresh();

        browser.choose("Retry");
        browser.await("#replies li", List::isEmpty);
        assertThat(roomsWith("retried")).containsExactly("lobby");
    }

    /** A room for each copy of a message that north has. */
    private static List<String> roomsWith(String text) throws Exception {
        Visitor north = new Visitor(demo.north);
        List<String> rooms = new ArrayList<>();
        for (String room : List.of("lobby", "random")) {
            north.read(room).stream().filter(line -> line.endsWith(": " + text)).forEach(line -> rooms.add(room));
        }
        return rooms;
    }

    @Test
    void aLongPasteStaysWholeAndUnsent() throws Exception {
        browser.click("#text");
        browser.driver.executeCdpCommand("Input.insertText", Map.of("text", "p".repeat(2001)));
        browser.say("");
        assertThat(browser.texts("#excess")).containsExactly("This message is too long by 1 character.");
        assertThat(browser.draft()).hasSize(2001);

        browser.say(Keys.BACK_SPACE.toString());
        browser.await(ATTESTED, "p".repeat(2000));
    }

    @Test
    void aLongHistoryIsReachedPageByPage() throws Exception {
        plantInSouth(0, 510);
        browser.driver.get(demo.south.url() + "#builds");
        browser.await("#messages .text", "line 509");
        // More than a page comes at once, and then so much that the oldest rows are dropped.
        plantInSouth(510, 1020);
        browser.await("#messages .text", "line 1019");
        assertThat(browser.texts("#messages .text")).doesNotContain("line 10", "line 510");

        while (!browser.texts(".gap").isEmpty()) {
            browser.click(".gap button");
            browser.await(".gap :disabled", List::isEmpty);
        }
        assertThat(browser.texts("#messages .text"))
                .filteredOn(text -> text.startsWith("line"))
                .isEqualTo(IntStream.range(0, 1020).mapToObj(i -> "line " + i).toList());
    }

    /** Adds to #builds on south alone, and tells its pages. */
    private static void plantInSouth(int from, int to) throws Exception {
        try (Outbox south = Outbox.builder(southKey(), Chat.CONTEXT, SequenceStore.inMemory())
                .build()) {
            var signing = IntStream.range(from, to)
                    .mapToObj(i -> south.send("dave@south", "builds", ("line " + i).getBytes(UTF_8)))
                    .toList();
            demo.south.store.addHistory(
                    signing.stream().map(CompletableFuture::join).toList(), List.of());
        }
        demo.south.chat().receive(List.of());
    }

    private static SigningKey southKey() throws IOException {
        return SigningKey.fromPem(demo.south.settings.state().resolve("south/messages.key"));
    }

    @Test
    void aPageWithAnOldPolicyStaysRejectedAndOffersAReload() throws Exception {
        Path file = demo.north.settings.policy();
        String policy = Files.readString(file);
        JsonNode old = Visitor.JSON.readTree(policy);
        // North had another key.
        ((ObjectNode) old.at("/servers/2")).set("origins", old.at("/servers/1/origins"));
        old.withArrayProperty("servers").remove(1);
        try {
            Files.writeString(file, old.toString());
            browser.driver.navigate().refresh();
            browser.await("#warning [data-state=rejected]", "unknown server");
        } finally {
            Files.writeString(file, policy);
        }
        browser.await("#warning", "The server has a new policy");
        assertThat(browser.texts("#status, #messages li")).containsExactly("Server rejected");

        browser.click("#warning small button");
        browser.await(ATTESTED, "Welcome!");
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
        usePhone(390);
        browser.click("#burst");
        browser.await("#room-builds", "214 unverified");
        browser.click("#outcome a");
        assertThat(browser.driver.executeScript("return scrollY")).isEqualTo(0L);

        browser.await("#messages .note", "214 messages, 1 signature check");
        browser.await("#checks", "214 messages with 1 signature check");
        browser.await(ATTESTED, texts -> texts.size() == 214);

        browser.click("#burst");
        browser.await("#outcome", "Open #random");
    }

    @Test
    void aTamperedResponseIsRejected() throws Exception {
        browser.click("#tamper");

        browser.await("#warning [data-state=rejected]", "bad signature");
        browser.await("#warning", "Since then");

        browser.driver.get(demo.north.url() + "?tamper");
        browser.await("#warning [data-state=rejected]", "bad signature");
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
        SigningKey southKey = southKey();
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
        assertThat(browser.texts("#messages .text"))
                .containsSequence("old", "once", "afresh")
                .containsOnlyOnce("once")
                .doesNotContain("never");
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
        usePhone(390);
        browser.replyOn("#warning [data-state=rejected]", "a secret");
        browser.click("#load");
        browser.await("#warning [data-state=rejected]", "unapproved-plugin.jar");
        browser.await("#replies [data-state=rejected]", "Not sent");
        assertThat(browser.texts(".actions button:enabled"))
                .singleElement()
                .asString()
                .startsWith("Reboot");
        assertThat(browser.driver.findElement(By.id("scroller")).getSize().height)
                .isGreaterThan(250);
        assertNoSidewaysScrolling();

        browser.driver.navigate().refresh();
        browser.await("#warning [data-state=rejected]", "unapproved software");
        browser.say("another secret");
        browser.await("#replies [data-state=rejected]", "another secret");
        browser.await("#greet:disabled", "");
        browser.click("#reboot");
        browser.await(ATTESTED, "Welcome!");
        assertThat(browser.texts("#messages .text")).doesNotContain("a secret", "another secret");
        assertThat(browser.texts(".actions button:disabled")).isEmpty();
    }

    @Test
    void aRebootLosesAProofAndKeepsTheReplyForARetry() throws Exception {
        browser.replyOn("#warning [data-state=unavailable]", "still there?");
        browser.click("#reboot");
        browser.await("#warning [data-state=unavailable]", "proof unavailable");
        browser.await("#warning", "Since then");
        browser.await("#replies", "Kept");
        assertThat(new Visitor(demo.north).read("lobby")).noneMatch(line -> line.contains("still there?"));

        browser.choose("Retry");
        browser.await(ATTESTED, "still there?");
        Visitor south = new Visitor(demo.south);
        Eventually.holds(
                "south has it", () -> south.read("lobby").stream().anyMatch(line -> line.endsWith("still there?")));
    }

    @Test
    void aPhoneNeedsNoSidewaysScrolling() throws Exception {
        new Visitor(demo.north).say("lobby", "W".repeat(32), "W".repeat(300));
        browser.await("#messages .text", "WWW");
        usePhone(360);
        assertNoSidewaysScrolling();
    }

    private static void usePhone(int width) {
        browser.driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", 740, "deviceScaleFactor", 1, "mobile", false));
    }

    private static void assertNoSidewaysScrolling() {
        assertThat(browser.driver.executeScript("""
                return [document.documentElement, document.getElementById('scroller')]
                  .map((box) => box.scrollWidth - box.clientWidth)
                """)).isEqualTo(List.of(0L, 0L));
    }
}
