package dev.sporf.attest.internal.check;

import static dev.sporf.attest.internal.wire.Bytes.HASH_LENGTH;

import dev.sporf.attest.internal.exchange.FieldSyntax;
import dev.sporf.attest.internal.exchange.ReceivedBody;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.SignatureBase;
import dev.sporf.attest.internal.wire.SignatureBase.Parameters;
import dev.sporf.attest.internal.wire.Ticket;
import dev.sporf.internal.codec.FormatException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.greenbytes.http.sfv.ByteSequenceItem;
import org.greenbytes.http.sfv.InnerList;
import org.greenbytes.http.sfv.IntegerItem;
import org.greenbytes.http.sfv.ListElement;
import org.greenbytes.http.sfv.Parser;
import org.greenbytes.http.sfv.StringItem;
import org.jspecify.annotations.Nullable;

/**
 * A response's proof headers, parsed once and not yet believed.
 *
 * @param proofFolder {@code X-Attest-URL} up to its ticket
 * @param key present in the signed form only
 * @param input the signature's inner list, from whichever field the form has it in
 * @param mentionsSignature whether either signature field has a part of Sporf's
 */
public record ReceivedProof(
        ReceivedResponse response,
        String proofFolder,
        Ticket ticket,
        @Nullable KeyProof key,
        @Nullable InnerList input,
        byte @Nullable [] signature,
        boolean mentionsSignature,
        Coverage coverage) {
    static final int VERSION = 2;
    static final String FOLDER = "proof/";
    private static final int MAX_FIELD_LENGTH = 4096;

    /** Places the signing key in an epoch, which is either sent or named by {@code have}. */
    record KeyProof(@Nullable Epoch epoch, @Nullable Id have, int index, byte[] path) {}

    /** The version that {@code Sporf-Proof} states. */
    static long version(Map<String, ListElement<?>> proof) {
        return integer(proof, "v");
    }

    /** Throws a {@link FormatException} that names the field. {@code url} is its {@code X-Attest-URL}. */
    static ReceivedProof parse(ReceivedResponse response, Map<String, ListElement<?>> proof, String url) {
        int slash = limited(HeaderNames.ATTEST_URL, url).lastIndexOf('/') + 1;
        Ticket ticket = Ticket.parse(url.substring(slash));
        ListElement<?> signedInput = ownMember(response, HeaderNames.SIGNATURE_INPUT);
        ListElement<?> signature = ownMember(response, HeaderNames.SIGNATURE);

        Set<String> members = new HashSet<>(proof.keySet());
        Coverage coverage = Coverage.NONE;
        if (version(proof) == VERSION) {
            members.remove("seen");
            String seen = proof.get("seen") instanceof StringItem item && plain(item, item.get()) ? item.get() : "";
            coverage = Coverage.parse(response, seen);
        }
        boolean isStatic = members.equals(Set.of("v", "static")) && plain(proof.get("static"), true);
        KeyProof key = null;
        InnerList input = null;
        if (members.equals(Set.of("v", "input")) && proof.get("input") instanceof InnerList list) {
            input = list;
        } else if (members.equals(Set.of("v", "epoch", "index", "path"))
                || members.equals(Set.of("v", "have", "index", "path"))) {
            key = keyProof(proof);
            input = signedInput instanceof InnerList list ? list : null;
        } else if (!isStatic) {
            throw new FormatException("Sporf-Proof has none of its three forms");
        }
        if (isStatic != (ticket instanceof Ticket.File)) {
            throw new FormatException("the ticket is not of the kind that Sporf-Proof needs");
        }

        ReceivedProof parsed = new ReceivedProof(
                response,
                url.substring(0, slash),
                ticket,
                key,
                input,
                signature == null ? null : bytes(signature, "the signature"),
                signedInput != null || signature != null,
                coverage);
        if (parsed.isStream() && parsed.isShared()) {
            throw new FormatException("a public response or a static file has Sporf-Stream");
        }
        return parsed;
    }

    /** Whether the proof is of a stream's head, and so says nothing of the body. */
    public boolean isStream() {
        return response.field(HeaderNames.STREAM) != null;
    }

    /** This proof, with nobody to hear of its steps. */
    ReceivedProof unheard() {
        ReceivedResponse same =
                new ReceivedResponse(response.request(), response.status(), response.fields(), Step.Listener.NONE);
        return new ReceivedProof(same, proofFolder, ticket, key, input, signature, mentionsSignature, coverage);
    }

    /** After step 5, the policy's {@code endpoint}. */
    public String endpoint() {
        return proofFolder.substring(0, proofFolder.length() - FOLDER.length());
    }

    /** Whether the proof is one that all clients share: a public response's or a static file's. */
    boolean isShared() {
        return ticket instanceof Ticket.File
                || (input != null && SignatureBase.PUBLIC_TAG.equals(parameter(input, "tag")));
    }

    /** The request's commitment, if this proof is of a kind that covers it. */
    @Nullable
    Commitment commitment() {
        return isShared() ? null : response.request().commitment();
    }

    /** Whether the inner list has this field as a component. */
    boolean lists(String field) {
        return input != null && input.get().stream().anyMatch(item -> field.equals(item.get()));
    }

    /** The exchange as this client knows it, as far as this form covers it. */
    Exchange exchange(@Nullable ReceivedBody received) {
        SentRequest request = response.request();
        Commitment commitment = commitment();
        Exchange exchange = new Exchange(
                request.method(),
                request.origin().scheme(),
                request.origin().authority(),
                request.url().getRawPath(),
                request.url().getRawQuery(),
                commitment == null ? null : commitment.header(),
                received == null ? null : received.toString(),
                response.status(),
                coverage.digest(),
                coverage.fields());
        return ticket instanceof Ticket.File ? exchange.asFile() : exchange;
    }

    /** Whether the signature is a MAC, which convinces only the client whose key the request offered. */
    boolean isMac() {
        boolean isOfVersion1 = coverage.seen().isEmpty();
        return key != null
                && input != null
                && !isOfVersion1
                && !isShared()
                && SignatureBase.MAC_ALGORITHM.equals(parameter(input, "alg"));
    }

    /** What the inner list says, as far as this form may say it; null without the list or its {@code created}. */
    @Nullable
    Parameters parameters() {
        if (input == null || !(input.getParams().get("created") instanceof IntegerItem created)) {
            return null;
        }
        boolean isPublic = isShared();
        return new Parameters(
                created.getAsLong(),
                key == null ? null : parameter(input, "keyid"),
                isMac(),
                isPublic ? null : parameter(input, "nonce"),
                isPublic);
    }

    private static @Nullable String parameter(InnerList input, String name) {
        return input.getParams().get(name) instanceof StringItem item ? item.get() : null;
    }

    private static KeyProof keyProof(Map<String, ListElement<?>> proof) {
        long index = integer(proof, "index");
        byte[] path = plainBytes(proof, "path");
        if (index < 0 || index > Integer.MAX_VALUE || path.length % HASH_LENGTH != 0) {
            throw new FormatException("Sporf-Proof's index is out of range, or its path is not whole hashes");
        }
        if (proof.containsKey("epoch")) {
            return new KeyProof(Epoch.parse(plainBytes(proof, "epoch")), null, (int) index, path);
        }
        byte[] have = plainBytes(proof, "have");
        if (have.length != HASH_LENGTH) {
            throw new FormatException("Sporf-Proof's have is not an epoch id");
        }
        return new KeyProof(null, Id.of(have), (int) index, path);
    }

    /** Sporf's part of a signature field. The application's own parts may be in any syntax. */
    static @Nullable String ownPart(ReceivedResponse response, String name) {
        String own = null;
        for (String line : response.lines(name)) {
            for (String part : line.split(",", -1)) {
                String trimmed = FieldSyntax.trim(part);
                own = trimmed.startsWith(SignatureBase.LABEL + "=") ? trimmed : own;
            }
        }
        return own;
    }

    private static @Nullable ListElement<?> ownMember(ReceivedResponse response, String name) {
        String part = ownPart(response, name);
        return part == null ? null : dictionary(name, part).get(SignatureBase.LABEL);
    }

    /** The member {@code sha-256} of a digest field of version 1. */
    static byte[] sha256In(String digest) {
        return bytes(dictionary("the digest", digest).get("sha-256"), "the digest's sha-256");
    }

    static Map<String, ListElement<?>> dictionary(String name, String value) {
        try {
            return Parser.parseDictionary(limited(name, value)).get();
        } catch (IllegalArgumentException e) {
            throw new FormatException(name + " is not a structured-field dictionary", e);
        }
    }

    static String limited(String name, String value) {
        if (value.length() > MAX_FIELD_LENGTH) {
            throw new FormatException(name + " is longer than " + MAX_FIELD_LENGTH + " bytes");
        }
        return value;
    }

    private static boolean plain(@Nullable ListElement<?> member, Object value) {
        return member != null && member.getParams().isEmpty() && value.equals(member.get());
    }

    private static long integer(Map<String, ListElement<?>> proof, String name) {
        if (proof.get(name) instanceof IntegerItem item && item.getParams().isEmpty()) {
            return item.getAsLong();
        }
        throw new FormatException("Sporf-Proof's " + name + " is not an integer");
    }

    private static byte[] plainBytes(Map<String, ListElement<?>> proof, String name) {
        ListElement<?> member = proof.get(name);
        if (member != null && !member.getParams().isEmpty()) {
            throw new FormatException("Sporf-Proof's " + name + " has parameters");
        }
        return bytes(member, "Sporf-Proof's " + name);
    }

    /** Ignores parameters, which later standards may add to a digest or a signature. */
    private static byte[] bytes(@Nullable ListElement<?> member, String what) {
        if (member instanceof ByteSequenceItem item) {
            ByteBuffer buffer = item.get().duplicate();
            byte[] bytes = new byte[buffer.remaining()];
            buffer.get(bytes);
            return bytes;
        }
        throw new FormatException(what + " is not a byte sequence");
    }
}
