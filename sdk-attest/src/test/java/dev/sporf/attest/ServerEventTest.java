package dev.sporf.attest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Server-sent events, and the evidence of each. */
@Timeout(120)
class ServerEventTest extends StreamTestBase {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 1000})
    void parsesAsTheStandardSaysWhereverChunksEnd(int chunkLength) throws Exception {
        byte[] text = ("\uFEFFdata: caf\u00e9\r\ndata:  two\r\n\r\n"
                        + ": comment\revent: tick\rid: 7\rretry: 250\rdata\r\r"
                        + "event: lost\nretry: 1s\nid: a\0b\n\n"
                        + "\uFEFFdata: no\nData: no\ndata:a:b\n\n"
                        + "id\ndata\ndata\n\n"
                        + "data: unfinished\n")
                .getBytes(UTF_8);
        try (VerifiedStream stream = open(Level.SIGNED)) {
            Feed feed = feed();
            for (int at = 0; at < text.length; at += chunkLength) {
                byte[] chunk = Arrays.copyOfRange(text, at, Math.min(text.length, at + chunkLength));
                feed.pending.writeBytes(feed.server.frame(chunk, false).toBytes());
            }
            feed.end("");
            List<ServerEvent> events = all(stream);
            assertThat(events)
                    .map(event -> event.type() + "|" + event.id() + "|" + event.data())
                    .containsExactly("message||caf\u00e9\n two", "tick|7|", "message|7|a:b", "message||\n");
            assertThat(events.get(0).retry()).isEmpty();
            assertThat(events.get(3).retry()).contains(Duration.ofMillis(250));
        }
    }

    @Test
    void eachEventHasEvidenceOfItselfAloneLongAfterItsStream() throws Exception {
        List<ServerEvent> events = new ArrayList<>();
        try (VerifiedStream stream = open(Level.SIGNED)) {
            Feed feed = feed();
            for (int burst = 1; burst <= 5; burst++) {
                for (int i = 0; i < burst; i++) {
                    feed.add(": ping\n", "data: ", events.size() + i + "\n\n");
                }
                feed.quote().flush();
                for (int i = 0; i < burst; i++) {
                    events.add(stream.nextEvent().orElseThrow());
                }
                if (burst % 2 == 1) {
                    assertThat(events.get(events.size() - 1).awaitAttested().level())
                            .isEqualTo(Level.ATTESTED);
                }
            }
            assertThatThrownBy(stream::evidence).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(stream::keepEvidence).isInstanceOf(IllegalStateException.class);
        }
        for (int i = 0; i < events.size(); i++) {
            assertThat(events.get(i).isAttested()).isTrue();
            Evidence evidence = Evidence.verify(events.get(i).evidence(), site.policy());
            assertThat(evidence.body()).asString(UTF_8).isEqualTo("data: " + i + "\n\n");
            assertThat(evidence.verdict().uncovered())
                    .containsExactly("response body outside chunks " + (3 * i + 1) + " to " + (3 * i + 2));
        }
    }

    @Test
    void evidenceHoldsThousandsOfEvents() throws Exception {
        try (VerifiedStream stream = open(Level.ATTESTED)) {
            stream.keepEvidence();
            Feed feed = feed();
            for (int i = 0; i < 3000; i++) {
                feed.add("data\n\n");
            }
            feed.end("");
            assertThat(all(stream)).hasSize(3000);
            Evidence evidence = Evidence.verify(stream.evidence(), site.policy());
            assertThat(evidence.body()).asString(UTF_8).isEqualTo("data\n\n".repeat(3000));
            assertThat(evidence.verdict().uncovered()).isEmpty();
        }
    }

    @Test
    void anEventWithNoProofHasNoEvidence() throws Exception {
        try (VerifiedStream stream = open(Level.SIGNED)) {
            feed().add("data: 1\n\n").flush().hangUp();
            ServerEvent event = stream.nextEvent().orElseThrow();
            assertThatThrownBy(event::evidence).isInstanceOf(RejectedException.class);
            assertThat(event.isAttested()).isFalse();
        }
    }

    @Test
    void anEventHasALimitAndCommentsBetweenEventsDoNotCount() throws Exception {
        try (VerifiedStream stream = client().maxBodyBytes(20).build().stream(site.get("/events"), Level.SIGNED)) {
            feed().send(": ping\n".repeat(9), "data: 1\n\n", "data: 2\n".repeat(3));
            assertThat(stream.nextEvent().orElseThrow().data()).isEqualTo("1");
            assertThatThrownBy(stream::nextEvent).hasMessage("an event is longer than 20 bytes");
        }
    }

    private static List<ServerEvent> all(VerifiedStream stream) throws IOException {
        List<ServerEvent> events = new ArrayList<>();
        for (ServerEvent event; (event = stream.nextEvent().orElse(null)) != null; ) {
            events.add(event);
        }
        return events;
    }
}
