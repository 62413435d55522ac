package dev.sporf.attest.internal.check;

import static dev.sporf.attest.internal.check.AppraisalCases.UNAPPROVED;
import static dev.sporf.attest.testing.Scenario.base64;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.attest.internal.exchange.ReceivedBody;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.stream.Frame;
import dev.sporf.attest.internal.wire.Answer.Unproved;
import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.attest.testing.Scenario;
import dev.sporf.attest.testing.TestNode;
import dev.sporf.internal.codec.Json;
import java.util.Base64;
import java.util.Collections;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** The vectors for streams, and for their evidence. */
record StreamCases(ArrayNode live, ArrayNode evidence) {
    private static final String A = "data: a\n\n";
    private static final String B = "data: b\n\n";
    private static final String C = "data: c\n\n";
    private static final String GOOD = "ATTESTED";
    private static final String CHANGED = "body changed";
    private static final String MALFORMED = "malformed";
    private static final String BAD_SIGNATURE = "bad signature";
    private static final String CUT_OFF = "cut off";
    private static final String INTRUDER = "/tmp/intruder";

    void write() {
        heads();
        frames();
        times();
        followUps();
        saved();
    }

    private void heads() {
        usual("head", "signed").delivers(A + B + C, GOOD).uncovered();
        add("head", "follow-up only")
                .head(c -> c.given(ResponseCases.FOLLOW_UP))
                .send(A)
                .end(B)
                .delivers(A + B, GOOD);
        add("head", "a time server")
                .head(c -> c.given(AppraisalCases.TIME_SERVER))
                .end(A)
                .delivers(A, GOOD);
        usual("head", "another server key")
                .head(c -> c.header("sporf-stream", "key=:" + base64(TestNode.bytes("relay", 32)) + ":"))
                .delivers("", BAD_SIGNATURE);
        add("head", "another server key, follow-up only")
                .head(c -> c.given(ResponseCases.FOLLOW_UP))
                .end(A)
                .head(c -> c.header("sporf-stream", "key=:" + base64(TestNode.bytes("relay", 32)) + ":"))
                .delivers("", BAD_SIGNATURE);
        byte[] one = new byte[32];
        one[0] = 1;
        for (byte[] point : new byte[][] {new byte[32], one}) {
            add("head", "the low-order key " + point[0])
                    .head(c -> c.given(s -> s.streamField = "key=:" + base64(point) + ":"))
                    .delivers("", MALFORMED);
        }
        usual("head", "a short key")
                .head(c -> c.header("sporf-stream", "key=:AAAA:"))
                .delivers("", MALFORMED);
        add("head", "not asked for").head(c -> c.given(s -> s.streamKey = null)).delivers("", MALFORMED);
        add("head", "public").head(c -> c.given(s -> s.isPublic = true)).end(A).delivers("", MALFORMED);
        usual("head", "a digest too")
                .head(c -> c.header("sporf-digest", Exchange.digestValue(new byte[32])))
                .delivers("", MALFORMED);
    }

    private void frames() {
        add("2", "no bytes").end("").delivers("", GOOD);
        add("2", "chunks that end no line, or look like a checkpoint")
                .send("{", "", "}\r", "\n:0 1 2 3 end\n")
                .end("\u00e9")
                .delivers("{}\r\n:0 1 2 3 end\n\u00e9", GOOD);
        add("1", "cut between frames").send(A, B).quote().delivers(A + B, CUT_OFF);
        add("1", "cut before any frame").delivers("", CUT_OFF);
        twoQuotes("1", "cut in a chunk").onWire("c\n\n$", "").delivers(A + B, CUT_OFF);
        twoQuotes("1", "cut in a checkpoint").onWire("(?s)end\n.*", "").delivers(A + B, CUT_OFF);
        usual("1", "cut before the rest of a position")
                .frames(all -> all.remove(2))
                .delivers(A + B, "", CUT_OFF);
        usual("2", "a byte after the end").onWire("\\z", "\n").delivers(A + B + C, A + B + C + "?", MALFORMED);
        add("2", "a frame after the end").end(A).send(B).quote().delivers(A, A + "?", MALFORMED);
        usual("2", "a leading zero").onWire("^:9", ":09").delivers("", MALFORMED);
        usual("2", "a chunk past the limit").onWire("^:9", ":1048577").delivers("", MALFORMED);
        usual("2", "a checkpoint past the limit")
                .onWire("\n", " epoch=" + "A".repeat(8192) + "\n")
                .delivers("", MALFORMED);
        usual("2", "a time of 13 digits").onWire("^:9 ", ":9 100").delivers("", MALFORMED);
        usual("2", "an unknown part").onWire("\n", " more\n").delivers("", MALFORMED);
        usual("2", "an epoch that does not parse").onWire("\n", " epoch=AAAA\n").delivers("", MALFORMED);
        add("2", "no line feed after a chunk").end("x").onWire("x\n$", "xy").delivers("", MALFORMED);

        twoQuotes("3", "a changed chunk")
                .onWire("data: c", "data: x")
                .delivers(A + B, CHANGED)
                .mentions("chunk 2");
        usual("3", "a changed first chunk")
                .onWire("data: a", "data: x")
                .delivers("", CHANGED)
                .mentions("chunk 0");
        usual("3", "a dropped chunk").frames(all -> all.remove(1)).delivers(A, "", CHANGED);
        usual("3", "a repeated chunk").frames(all -> all.add(1, all.get(0))).delivers(A, "", CHANGED);
        usual("3", "reordered chunks")
                .frames(all -> Collections.swap(all, 0, 1))
                .delivers("", CHANGED);
        Frame foreign = new StreamCase(Json.newObject().arrayNode(), "", "")
                .head(c -> c.given(s -> s.nonce = "B".repeat(22)))
                .send(A, B)
                .frames
                .get(1);
        usual("3", "a chunk of another stream")
                .frames(all -> all.set(1, foreign))
                .delivers(A, "", CHANGED);
        add("3", "a forged end").send(A).quote().onWire("\n", " end\n").delivers("", CHANGED);
        add("3", "a removed end").end(A).onWire(" end", "").delivers("", CHANGED);
        usual("3", "a changed time").onWire("1798761600", "1798761601").delivers("", CHANGED);
        usual("3", "a changed position").onWire(" 3-1 ", " 3-2 ").delivers("", CHANGED);

        add("4", "the request is never read to its end")
                .head(StreamCases::halfRead)
                .end(A)
                .delivers(A, GOOD)
                .uncovered("request body after byte 2");
        readsOn(add("4", "the request is read later"), body -> body)
                .delivers(A + B + C, GOOD)
                .uncovered();
        readsOn(add("4", "a received that is removed"), body -> body)
                .onWire(" received=[\\w-]+", "")
                .delivers(A, CHANGED);
        readsOn(add("4", "another request body"), body -> new ReceivedBody(8, 8, body.end(), new byte[32]))
                .delivers(A, "wrong request");
        readsOn(
                        add("4", "a request that broke off"),
                        body -> new ReceivedBody(8, 8, ReceivedBody.End.BROKEN, body.hash()))
                .delivers(A, "wrong request");
    }

    private void times() {
        add("5", "a policy that expires")
                .head(c -> c.policy(p -> p.put("expires", "2027-01-01T00:00:05Z")))
                .server(s -> s.time += 10)
                .end(A)
                .later(10)
                .delivers("", "bad policy");
        usual("6", "held back a little").later(30).delivers(A + B + C, GOOD);
        usual("6", "held back too long").later(200).delivers("", "stale");
        add("6", "from the future").server(s -> s.time += 200).end(A).delivers("", "stale");
        silence("a silence, then an epoch")
                .server(s -> s.epoch = s.heartbeat())
                .end(A)
                .delivers(A, GOOD);
        silence("a silence, then an epoch and no proof")
                .server(s -> s.epoch = s.heartbeat())
                .end(A)
                .answer("3-1", Unproved.EXPIRED)
                .delivers(A, "", "proof unavailable");
        silence("a silence, then a proof alone").end(A).delivers(A, GOOD);
        add("7", "backdated to suit a stale epoch")
                .server(s -> s.time += 50)
                .later(100)
                .end(A)
                .answer("3-1", Unproved.EXPIRED)
                .delivers("", "proof unavailable");
        silence("a silence, then neither")
                .end(A)
                .answer("3-1", Unproved.EXPIRED)
                .delivers("", "proof unavailable");
        silence("a silence, then an unapproved epoch")
                .node(StreamCases::intrude)
                .server(s -> s.epoch = s.heartbeat())
                .end(A)
                .delivers("", UNAPPROVED)
                .path(INTRUDER);
        silence("a silence, then an epoch after a reset")
                .node(node -> node.resetCount++)
                .server(s -> s.epoch = s.heartbeat())
                .end(A)
                .delivers("", BAD_SIGNATURE);
        silence("an epoch that is no newer than the last")
                .server(s -> s.epoch = s.heartbeat())
                .send(A)
                .node(node -> node.resetCount++)
                .server(s -> s.epoch = s.heartbeat())
                .node(node -> node.resetCount--)
                .end(B)
                .delivers(A + B, GOOD);
    }

    private void followUps() {
        twoQuotes("13", "two quotes").delivers(A + B + C, GOOD);
        usual("13", "no proof").answer("3-1", Unproved.UNKNOWN).delivers(A + B + C, "", "proof unavailable");
        twoQuotes("13", "no proof of an earlier position")
                .answer("3-1", Unproved.EXPIRED)
                .delivers(A + B + C, GOOD);
        add("14", "a reset before the quote")
                .send(A)
                .node(node -> node.resetCount++)
                .end(B)
                .delivers(A + B + "?", "", BAD_SIGNATURE);
        add("15", "the proof of fewer chunks")
                .send(A)
                .quote()
                .lastAnswerAt("4-1")
                .endUnquoted(B)
                .delivers(A + B + "?", A + "?", CHANGED);
        add("15", "the proof of other chunks")
                .endUnquoted(A)
                .server(s -> s.frame(B, false))
                .quote()
                .delivers(A + "?", "", CHANGED);
        add("16", "an unapproved quote")
                .send(A)
                .quote()
                .node(StreamCases::intrude)
                .end(B)
                .delivers(A + B + "?", A + "?", UNAPPROVED)
                .path(INTRUDER);
        add("16", "a quote from long before its chunk")
                .server(s -> s.time += 200)
                .server(s -> s.epoch = s.heartbeat())
                .endUnquoted(A)
                .server(s -> s.time -= 200)
                .quote()
                .later(200)
                .delivers(A + "?", "", "stale");
    }

    private void saved() {
        seven("a whole stream").head(Case::uncovered).asEvidence(0, 6, GOOD, e -> {});
        for (int at = 0; at < 7; at++) {
            String rest = "response body outside chunks " + at + " to " + at;
            seven("chunk " + at).head(c -> c.uncovered(rest)).asEvidence(at, at, GOOD, e -> {});
        }
        seven("a run")
                .head(c -> c.uncovered("response body outside chunks 1 to 4"))
                .asEvidence(1, 4, GOOD, e -> {});
        save("all of a stream that is still open")
                .send(A, B)
                .quote()
                .head(c -> c.uncovered("response body outside chunks 0 to 1"))
                .asEvidence(0, 1, GOOD, e -> {});
        Consumer<ObjectNode> wholeRequest =
                e -> e.withObjectProperty("request").put("body", base64("a prompt".getBytes(UTF_8)));
        readsOn(save("a request that was read later"), body -> body)
                .head(Case::uncovered)
                .asEvidence(0, 2, GOOD, wholeRequest);
        readsOn(save("a received that is left out"), body -> body)
                .asEvidence(0, 2, CHANGED, stream(s -> s.remove("received")));
        readsOn(save("only the start of a request that was read later"), body -> body)
                .asEvidence(0, 2, "wrong request", e -> {});

        seven("changed bytes").asEvidence(2, 2, CHANGED, bytes("chunks", text -> text.replace("data: c", "data: x")));
        seven("a changed time").asEvidence(2, 2, CHANGED, bytes("chunks", text -> with(text, 23, 1)));
        seven("a changed salt").asEvidence(2, 2, CHANGED, bytes("chunks", text -> with(text, 0, text.charAt(0) ^ 1)));
        seven("a forged end").asEvidence(0, 0, CHANGED, bytes("chunks", text -> with(text, 24, 1)));
        seven("an end of 2").asEvidence(6, 6, MALFORMED, bytes("chunks", text -> with(text, 24, 2)));
        seven("a chunk that is cut").asEvidence(2, 2, MALFORMED, bytes("chunks", text -> text.substring(0, 30)));
        seven("no chunks").asEvidence(2, 2, MALFORMED, bytes("chunks", text -> ""));
        seven("another place").asEvidence(1, 1, CHANGED, stream(s -> s.put("first", 2)));
        seven("a smaller size")
                .asEvidence(0, 3, CHANGED, stream(s -> s.put("size", 4).put("after", "")));
        seven("more chunks than the size").asEvidence(0, 6, MALFORMED, stream(s -> s.put("size", 6)));
        seven("a changed subtree").asEvidence(2, 2, CHANGED, bytes("after", text -> with(text, 0, text.charAt(0) ^ 1)));
        seven("a subtree too few").asEvidence(3, 3, MALFORMED, bytes("before", text -> text.substring(32)));
        seven("a subtree too many").asEvidence(3, 3, MALFORMED, bytes("after", text -> text + "\0".repeat(32)));
        seven("a body beside the stream").asEvidence(0, 6, MALFORMED, e -> e.put("body", ""));
        seven("a body in place of the stream")
                .asEvidence(0, 6, MALFORMED, e -> e.put("body", "").remove("stream"));
        seven("no sporf-stream")
                .asEvidence(
                        0, 6, MALFORMED, e -> e.withObjectProperty("headers").remove("sporf-stream"));
        seven("another URL").asEvidence(0, 6, BAD_SIGNATURE, e -> e.put("url", Scenario.ORIGIN + "/orders/8"));
        save("an unapproved quote")
                .node(StreamCases::intrude)
                .end(A)
                .head(c -> c.path(INTRUDER))
                .asEvidence(0, 0, UNAPPROVED, e -> {});
    }

    private static void intrude(TestNode node) {
        node.load(LogKind.APP, INTRUDER);
    }

    private static void halfRead(Case head) {
        head.given(s -> {
            s.method = "POST";
            s.requestBody = "a prompt".getBytes(UTF_8);
            s.reads = 2;
        });
    }

    /** The second chunk comes once the server has read the whole request. */
    private static StreamCase readsOn(StreamCase stream, UnaryOperator<ReceivedBody> edit) {
        Scenario scenario = stream.head(StreamCases::halfRead).send(A).quote().head.scenario;
        scenario.reads = -1;
        String whole = edit.apply(scenario.received()).toString();
        scenario.reads = 2;
        return stream.server(s -> s.received = whole).send(B).end(C);
    }

    private static Consumer<ObjectNode> stream(Consumer<ObjectNode> edit) {
        return file -> edit.accept(file.withObjectProperty("stream"));
    }

    private static Consumer<ObjectNode> bytes(String member, UnaryOperator<String> edit) {
        return stream(s -> {
            String before = new String(Base64.getDecoder().decode(s.get(member).asText()), ISO_8859_1);
            s.put(member, base64(edit.apply(before).getBytes(ISO_8859_1)));
        });
    }

    private static String with(String text, int at, int value) {
        return text.substring(0, at) + (char) value + text.substring(at + 1);
    }

    private StreamCase usual(String step, String name) {
        return add(step, name).send(A, B).end(C);
    }

    private StreamCase twoQuotes(String step, String name) {
        return add(step, name).send(A, B).quote().end(C);
    }

    private StreamCase silence(String name) {
        return add("7", name).server(s -> s.time += 3600).later(3600);
    }

    private StreamCase seven(String name) {
        return save(name).send(A, B, C, A, B, C).end("data: end\n\n");
    }

    private StreamCase add(String step, String name) {
        return new StreamCase(live, step, name);
    }

    private StreamCase save(String name) {
        return new StreamCase(evidence, "evidence", name);
    }
}
