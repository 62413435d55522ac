package dev.sporf.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sporf.attest.internal.check.ByteRange;
import dev.sporf.attest.internal.exchange.FieldGroup;
import dev.sporf.attest.internal.exchange.FieldLine;
import dev.sporf.attest.internal.exchange.FieldList;
import dev.sporf.attest.internal.exchange.ReceivedBody;
import dev.sporf.attest.internal.exchange.RequestCommitment;
import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.internal.codec.FormatException;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The headers of docs/formats/exchange.md, each on its own, and the other text that an exchange is judged by. */
final class ExchangeParsers {
    private ExchangeParsers() {}

    static List<Parser> all() throws IOException {
        List<byte[]> lists = ResponseParsers.accepted("responses")
                .map(vector -> vector.at("/response/headers"))
                .filter(headers -> headers.has("sporf-unexposed") && headers.has("x-balance"))
                .limit(2)
                .map(headers -> Parts.join(headers.get("sporf-unexposed").asText(), "</a>; rel=next, 100"))
                .toList();
        return Stream.of(
                        new Parser("commitment", seeds("/request/commitment"), ExchangeParsers::commitment),
                        Parser.canonical(
                                "received",
                                seeds("/response/headers/sporf-received"),
                                input -> Parts.join(ReceivedBody.parse(text(input)))),
                        Parser.canonical(
                                "roots",
                                seeds("/response/headers/sporf-fields"),
                                input -> Parts.join(
                                        FieldGroup.writeRoots(new EnumMap<>(FieldGroup.parseRoots(text(input)))))),
                        new Parser("list of fields", lists, input -> list(new Parts(input))),
                        new Parser("range", seeds("/request/fields/range").subList(0, 3), ExchangeParsers::range),
                        new Parser(
                                "origin",
                                List.of(
                                        Parts.join("https://[2001:0db8:0:0:1::1]:443"),
                                        Parts.join("http://[::ffff:1.2.3.4]")),
                                ExchangeParsers::origin))
                .map(parser -> parser.refusesWith(FormatException.class))
                .toList();
    }

    private static Object commitment(byte[] input) {
        RequestCommitment commitment = RequestCommitment.parse(text(input));
        Parser.check(commitment.equals(RequestCommitment.parse(commitment.toString())), "it is read back as another");
        return commitment.mismatches("POST", new byte[16], name -> List.of(name));
    }

    private static Object list(Parts parts) {
        List<FieldLine> found = FieldList.parse(parts.text(0)).stream()
                .filter(clue -> clue.value() == null)
                .map(clue -> clue.findIn(parts.text(1)))
                .filter(Objects::nonNull)
                .toList();
        found.forEach(line -> Parser.check(
                parts.text(1).replace('\t', ' ').contains(line.value()), "a line is found that did not arrive"));
        return found.size();
    }

    private static Object range(byte[] input) {
        ByteRange range = ByteRange.parse(text(input)).orElseThrow(() -> new FormatException("not one range"));
        Parser.check(
                range.startIn(99) >= 0 && ByteRange.totalOf(range.contentRange(99)) == 99, "it is outside the body");
        return range;
    }

    private static Object origin(byte[] input) {
        WebOrigin origin = WebOrigin.parse(text(input));
        Parser.check(origin.equals(WebOrigin.parse(origin.toString())), "it is read back as another origin");
        return origin;
    }

    private static List<byte[]> seeds(String pointer) throws IOException {
        return ResponseParsers.accepted("responses")
                .map(vector -> vector.at(pointer))
                .filter(JsonNode::isTextual)
                .map(JsonNode::asText)
                .distinct()
                .map(Parts::join)
                .toList();
    }

    private static String text(byte[] input) {
        return new String(input, ISO_8859_1);
    }
}
