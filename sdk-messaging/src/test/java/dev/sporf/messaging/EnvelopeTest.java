package dev.sporf.messaging;

import static dev.sporf.messaging.Fixture.ALICE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.VerificationException;
import dev.sporf.Verifier;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EnvelopeTest {
    private static final Instant NEW_YEAR = Instant.parse("2026-01-01T00:00:00Z");

    private static Envelope sign(String sender, String channel, byte[] payload) {
        try (Outbox outbox = Outbox.builder(ALICE, "chat", SequenceStore.inMemory())
                .clock(Clock.fixed(NEW_YEAR, ZoneOffset.UTC))
                .build()) {
            return outbox.send(sender, channel, payload).join();
        }
    }

    private static Envelope example() {
        return sign("alice", "lobby", "hi".getBytes(UTF_8));
    }

    @Test
    void matchesTheExampleInTheManual() throws Exception {
        String page = Files.readString(Path.of(System.getProperty("sporf.root"), "docs/formats/envelopes.md"));
        String hex = page.lines()
                .dropWhile(line -> !line.equals("```hex"))
                .skip(1)
                .takeWhile(line -> !line.equals("```"))
                .map(line -> line.substring(0, 30).replace(" ", ""))
                .collect(Collectors.joining());
        Envelope envelope = example();
        String own = hex.replace("5d1c09e4", "%08x".formatted(envelope.origin()))
                .replace("3f8a61b207c4d95e", "%016x".formatted(envelope.run()));

        assertThat(HexFormat.of().formatHex(envelope.toBytes()))
                .isEqualTo(own
                        + "%04x".formatted(envelope.signature().length)
                        + HexFormat.of().formatHex(envelope.signature()));
        assertThat(Verifier.of(Fixture.KEYS, "sporf/channel/chat")
                        .verify(HexFormat.of().parseHex(own), envelope.signature()))
                .isEqualTo(ALICE.verifyingKey());
    }

    @Test
    void onlyVersion1HasNoRun() {
        byte[] bytes = example().toBytes();
        Arrays.fill(bytes, 35, 43, (byte) 0);

        assertThatThrownBy(() -> Envelope.parse(bytes)).hasMessageContaining("run must not be 0");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 70_000, Envelope.MAX_PAYLOAD_BYTES})
    void survivesTheWire(int length) {
        byte[] payload = new byte[length];
        Arrays.fill(payload, (byte) 7);
        String sender = "\uFEFFzoë 🙂";
        Envelope sent = sign(sender, "x".repeat(255), payload);

        Envelope read = Fixture.copy(sent);

        assertThat(read).isEqualTo(sent).hasSameHashCodeAs(sent).isNotEqualTo(example());
        assertThat(read.stream()).isEqualTo(new StreamId(sender, "x".repeat(255)));
        assertThat(read.sequence()).isEqualTo(1);
        assertThat(read.time()).isEqualTo(NEW_YEAR);
        assertThat(Arrays.equals(read.payload(), payload)).isTrue();
        assertThat(read.payloadView()).isEqualTo(ByteBuffer.wrap(payload)).matches(ByteBuffer::isReadOnly);
    }

    @Test
    void refusesEveryOtherLength() {
        byte[] bytes = example().toBytes();
        for (int length = 0; length <= bytes.length + 1; length++) {
            byte[] cut = Arrays.copyOf(bytes, length);
            if (length != bytes.length) {
                assertThatThrownBy(() -> Envelope.parse(cut))
                        .isInstanceOf(VerificationException.class)
                        .hasMessageContaining(length < bytes.length ? "cut short" : "trailing bytes");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "0, 53, does not start with",
        "14, 03, unsupported envelope version 3",
        "22, 00, sequence number must be",
        "16, 20, sequence number must be",
        "23, 80, time must be",
        "45, ff, not UTF-8",
        "45, 0a, must not contain U+000A",
        "57, ff, payload's length must be",
        "57, 01, payload's length must be",
        "63, 7f, signature's length must be"
    })
    void namesTheBrokenField(int offset, String value, String cause) {
        byte[] bytes = example().toBytes();
        bytes[offset] = HexFormat.of().parseHex(value)[0];

        assertThatThrownBy(() -> Envelope.parse(bytes))
                .isInstanceOf(VerificationException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void noChangedByteIsDelivered() {
        Envelope genuine = example();
        Recorder heard = new Recorder();
        // An inbox of its own for each: one that knows the genuine head may forgive a damaged head signature.
        for (int at = 0; at < genuine.toBytes().length; at++) {
            byte[] bytes = genuine.toBytes();
            bytes[at] ^= 1;
            try (Inbox inbox = Fixture.inbox().build(heard)) {
                inbox.receive(Envelope.parse(bytes));
            } catch (VerificationException e) {
                heard.events.add(e.reason().name());
            }
        }
        assertThat(heard.take())
                .hasSize(genuine.toBytes().length)
                .allMatch(event ->
                        event.matches("(MALFORMED|UNSUPPORTED_VERSION|UNDECIDED|BAD_SIGNATURE|UNKNOWN_KEY).*"));
    }

    @Test
    void refusesNamesAndPayloadsPastTheLimits() {
        for (String name : new String[] {"", "é".repeat(128), "a\nb", "a\u0085", "a\uD800"}) {
            assertThatThrownBy(() -> sign(name, "lobby", new byte[0])).hasMessageStartingWith("a sender ");
            assertThatThrownBy(() -> sign("alice", name, new byte[0])).hasMessageStartingWith("a channel ");
        }
        assertThatThrownBy(() -> sign("alice", "lobby", new byte[Envelope.MAX_PAYLOAD_BYTES + 1]))
                .hasMessageContaining("at most 16 MiB");
        assertThat(Envelope.signatureContext("x".repeat(241))).hasSize(255);
        for (String context : new String[] {"", "x".repeat(242)}) {
            assertThatThrownBy(() -> Outbox.builder(ALICE, context, SequenceStore.inMemory()))
                    .hasMessageContaining("1 to 241 bytes");
        }
    }
}
