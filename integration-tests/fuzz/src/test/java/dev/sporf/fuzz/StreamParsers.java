package dev.sporf.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sporf.attest.Evidence;
import dev.sporf.attest.Policy;
import dev.sporf.attest.RejectedException;
import dev.sporf.attest.internal.stream.Frame;
import dev.sporf.attest.internal.stream.FrameParser;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.internal.codec.FormatException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** The frames and the evidence of docs/formats/streams.md, from the cases of conformance/streams.json that pass. */
final class StreamParsers {
    private StreamParsers() {}

    static List<Parser> all() throws IOException {
        List<byte[]> bodies = accepted("streams").stream()
                .map(vector -> Samples.base64(vector.at("/response/body")))
                .toList();
        List<JsonNode> saved = accepted("evidence");
        byte[] trusted = Samples.document(saved.get(0).get("policy"));
        Policy policy = Policy.parse(trusted);
        List<byte[]> files = saved.stream()
                .map(vector -> Samples.document(vector.get("evidence")))
                .toList();
        return List.of(
                Parser.canonical("frames", bodies, StreamParsers::frames).refusesWith(FormatException.class),
                new Parser("stream evidence", files, input -> {
                            Evidence evidence = Evidence.verify(input, policy);
                            // What a file withholds is its holder's choice, but not whether it is the whole stream.
                            boolean isPart = evidence.verdict().uncovered().stream()
                                    .anyMatch(entry -> entry.startsWith("response body"));
                            return List.of(evidence.uri(), isPart, new String(evidence.body(), ISO_8859_1));
                        })
                        .refusesWith(RejectedException.class)
                        .authenticates());
    }

    private static byte[] frames(byte[] input) {
        byte[] whole = rewrite(input, input.length);
        Parser.check(Arrays.equals(whole, rewrite(input, 1)), "it is read otherwise in pieces");
        return whole;
    }

    private static byte[] rewrite(byte[] input, int pieceLength) {
        FrameParser parser = new FrameParser();
        ByteWriter out = new ByteWriter();
        Frame last = null;
        for (int at = 0; at < input.length; at += pieceLength) {
            ByteBuffer piece = ByteBuffer.wrap(input, at, pieceLength);
            while (piece.hasRemaining()) {
                last = parser.next(piece);
                out.bytes(last == null ? new byte[0] : last.toBytes());
            }
        }
        if (last == null || !last.chunk().end()) {
            throw new FormatException("cut off");
        }
        return out.toBytes();
    }

    private static List<JsonNode> accepted(String section) throws IOException {
        return Samples.vectors("streams")
                .get(section)
                .valueStream()
                .filter(vector -> vector.at("/expect/result").asText().equals("ATTESTED"))
                .toList();
    }
}
