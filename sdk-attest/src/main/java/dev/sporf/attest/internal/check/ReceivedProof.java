package dev.sporf.attest.internal.check;

import static dev.sporf.attest.internal.wire.Bytes.HASH_LENGTH;

import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.HeaderNames;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.outgoing.SignatureBase;
import dev.sporf.attest.internal.outgoing.SignatureBase.Parameters;
import dev.sporf.attest.internal.wire.Ticket;
import dev.sporf.internal.codec.FormatException;
import java.nio.ByteBuffer;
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
 * @param mentionsSignature whether either signature field has a member {@code sporf}
 * @param digest the {@code sha-256} member of the digest field, if that is present
 */
public record ReceivedProof(
        ReceivedResponse response,
        String proofFolder,
        Ticket ticket,
        @Nullable KeyProof key,
        @Nullable InnerList input,
        byte @Nullable [] signature,
        boolean mentionsSignature,
        byte @Nullable [] digest) {
    static final String FOLDER = "proof/";
    private static final int MAX_FIELD_LENGTH = 4096;

    /** Places the signing key in an epoch, which is either sent or named by {@code have}. */
    record KeyProof(@Nullable Epoch epoch, @Nullable Id have, int index, byte[] path) {}

    /** Throws a {@link FormatException} that names the field. {@code url} is its {@code X-Attest-URL}. */
    static ReceivedProof parse(ReceivedResponse response, String url) {
        limited(HeaderNames.ATTEST_URL, url);
        Map<String, ListElement<?>> proof = dictionary(response, HeaderNames.PROOF);
        if (integer(proof, "v") != 1) {
            throw new FormatException("Sporf-Proof has the unknown version " + integer(proof, "v"));
        }
        int slash = url.lastIndexOf('/') + 1;
        Ticket ticket = Ticket.parse(url.substring(slash));
        ListElement<?> signedInput =
                dictionary(response, HeaderNames.SIGNATURE_INPUT).get(SignatureBase.LABEL);
        ListElement<?> signature = dictionary(response, HeaderNames.SIGNATURE).get(SignatureBase.LABEL);

        Set<String> members = proof.keySet();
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

        String digestField = response.exchange().digestField();
        byte[] digest = digestField == null || response.field(digestField) == null
                ? null
                : bytes(dictionary(response, digestField).get("sha-256"), digestField + "'s sha-256");
        return new ReceivedProof(
                response,
                url.substring(0, slash),
                ticket,
                key,
                input,
                signature == null ? null : bytes(signature, "the signature"),
                signedInput != null || signature != null,
                digest);
    }

    /** After step 5, the policy's {@code endpoint}. */
    public String endpoint() {
        return proofFolder.substring(0, proofFolder.length() - FOLDER.length());
    }

    /** Whether the response has a body that a digest field could have covered, and no such field. */
    boolean lacksDigest() {
        return digest == null && response.exchange().digestField() != null;
    }

    /** What the inner list says, as far as this form may say it; null without the list or its {@code created}. */
    @Nullable
    Parameters parameters() {
        if (input == null || !(input.getParams().get("created") instanceof IntegerItem created)) {
            return null;
        }
        boolean isPublic = SignatureBase.PUBLIC_TAG.equals(parameter(input, "tag"));
        return new Parameters(
                created.getAsLong(),
                key == null ? null : parameter(input, "keyid"),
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

    private static Map<String, ListElement<?>> dictionary(ReceivedResponse response, String name) {
        String value = response.field(name);
        try {
            return value == null
                    ? Map.of()
                    : Parser.parseDictionary(limited(name, value)).get();
        } catch (IllegalArgumentException e) {
            throw new FormatException(name + " is not a structured-field dictionary", e);
        }
    }

    private static String limited(String name, String value) {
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
