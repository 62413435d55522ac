package dev.sporf.attest.internal.check;

import dev.sporf.attest.internal.exchange.FieldGroup;
import dev.sporf.attest.internal.exchange.FieldLine;
import dev.sporf.attest.internal.exchange.ReceivedBody;
import dev.sporf.attest.internal.exchange.RequestCommitment;
import dev.sporf.attest.internal.wire.SignatureBase.Parameters;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A response that agrees with its own headers: it has passed step 7. Nothing shows yet who made it.
 *
 * @param leaf the hash that a follow-up proof must place in an epoch
 * @param parameters null for a static file
 * @param received what the leaf holds of the request's body, if anything
 * @param workedOut the bodies, in words, whose hashes the response left the verifier to compute
 */
public record BoundResponse(
        ReceivedProof proof,
        byte[] leaf,
        @Nullable Parameters parameters,
        CoveredLines lines,
        @Nullable ReceivedBody received,
        List<String> workedOut) {
    public ReceivedResponse response() {
        return proof.response();
    }

    public boolean isStatic() {
        return parameters == null;
    }

    /** What a live response's verdict lists as uncovered. */
    public List<String> uncovered() {
        return uncovered(response().request().body() != null);
    }

    /** "What is uncovered" in docs/formats/responses.md. {@code hasBody} is whether the request's body was at hand. */
    List<String> uncovered(boolean hasBody) {
        List<String> uncovered = new ArrayList<>();
        Commitment commitment = proof.commitment();
        Map<String, String> entries =
                commitment == null ? null : commitment.entries().fields();
        if (commitment == null || entries == null) {
            uncovered.add("request fields");
        } else {
            Set<String> shown = new HashSet<>();
            commitment.fields().forEach(field -> shown.add(field.name()));
            entries.forEach((name, entry) -> {
                if (!entry.equals(RequestCommitment.ABSENT) && !shown.contains(name)) {
                    uncovered.add("request field " + name);
                }
            });
            Collections.sort(uncovered);
        }

        boolean isProvedAbsent = commitment != null && commitment.entries().coversBody() && received == null;
        if (!hasBody && !isProvedAbsent) {
            uncovered.add("request body");
        }
        if (received != null && received.end() == ReceivedBody.End.UNREAD) {
            uncovered.add("request body after byte " + received.length());
        }

        if (isClosed(FieldGroup.UNEXPOSED)) {
            uncovered.add("unexposed response fields");
        }
        Set<String> withheld = new TreeSet<>(isClosed(FieldGroup.COOKIES) ? Set.of("set-cookie") : Set.of());
        lines.all().filter(line -> line.value() == null).map(FieldLine::name).forEach(withheld::add);
        withheld.forEach(name -> uncovered.add("response field " + name));
        return List.copyOf(uncovered);
    }

    private boolean isClosed(FieldGroup group) {
        return proof.coverage().roots().containsKey(group) && !lines.groups().containsKey(group);
    }
}
