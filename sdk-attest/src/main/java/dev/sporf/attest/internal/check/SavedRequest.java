package dev.sporf.attest.internal.check;

import static dev.sporf.attest.Cause.WRONG_REQUEST;
import static dev.sporf.attest.internal.check.Rejection.require;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.attest.internal.exchange.BodyHash;
import dev.sporf.attest.internal.exchange.FieldLine;
import dev.sporf.attest.internal.exchange.ReceivedBody;
import dev.sporf.attest.internal.exchange.RequestCommitment;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.codec.Json;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** An evidence file's member {@code request}. */
public record SavedRequest(Commitment commitment, byte @Nullable [] bodySalt, byte @Nullable [] body) {
    static SavedRequest parse(Json request) {
        request.only("commitment", "fields", "bodySalt", "body");
        Json header = request.get("commitment");
        List<FieldLine> fields = new ArrayList<>();
        new TreeMap<>(request.find("fields").map(Json::members).orElse(Map.of()))
                .forEach((name, field) -> fields.add(SavedLines.shown(name, field.only("value", "salt"))));
        byte[] salt = request.find("bodySalt").map(SavedLines::hash).orElse(null);
        byte[] body = request.find("body").map(Json::base64).orElse(null);
        request.require(
                body == null || (salt != null && body.length <= BodyHash.BLOCK_BYTES),
                "has a body without its salt, or of over 1 MiB");
        RequestCommitment entries = header.convert(header.text(), RequestCommitment::parse);
        return new SavedRequest(new Commitment(header.text(), entries, fields, null), salt, body);
    }

    /** The part of step 9 that a live client has no need of: what is shown is what was committed to. */
    void check(@Nullable ReceivedBody received) throws Rejection {
        Map<String, String> entries =
                Objects.requireNonNullElse(commitment.entries().fields(), Map.of());
        for (FieldLine field : commitment.fields()) {
            require(
                    Bytes.base64url(field.hash()).equals(entries.get(field.name())),
                    WRONG_REQUEST,
                    "the request's field " + field.name() + " is not the one that was proved");
        }
        if (body != null) {
            BodyHash hash = new BodyHash(Objects.requireNonNull(bodySalt));
            hash.update(ByteBuffer.wrap(body));
            requireMatch(hash, received);
        }
    }

    /** {@code hash} has had the bytes that the server is said to have received. */
    public static void requireMatch(BodyHash hash, @Nullable ReceivedBody received) throws Rejection {
        require(
                received != null && hash.length() == received.length() && Arrays.equals(hash.soFar(), received.hash()),
                WRONG_REQUEST,
                "the request's body is not the one that was proved");
    }

    void write(ObjectNode out) {
        ObjectNode fields = out.put("commitment", commitment.header()).putObject("fields");
        commitment.fields().forEach(field -> SavedLines.write(field, fields.putObject(field.name())));
        if (bodySalt != null) {
            out.put("bodySalt", bodySalt);
        }
        if (body != null) {
            out.put("body", body);
        }
    }
}
