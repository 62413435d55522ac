package dev.sporf;

import static dev.sporf.tree.NaiveTree.concat;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.ReferenceSigner.Draft;
import dev.sporf.internal.keys.Pem;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.bouncycastle.util.BigIntegers;

/** The source of conformance/messages.json. Each expected result is stated here, never computed by a verifier. */
final class MessageVectors {
    private static final String CONTEXT = "orders";
    private static final String OK = "OK";
    private static final String BAD = "BAD_SIGNATURE";
    private static final String MALFORMED = "MALFORMED";
    private static final String INCONSISTENT = "INCONSISTENT_SPLICE";

    private final ObjectNode root = JsonNodeFactory.instance.objectNode().put("version", 1);
    private final ArrayNode keys = root.putArray("keys");
    private final ArrayNode cases = root.putArray("cases");
    private final ArrayNode chains = root.putArray("chains");

    private final ReferenceSigner simple = signer(1, "simple").growTo(2, "order");
    private final ReferenceSigner merkle = signer(2, "merkle").growTo(200, "order");
    private final ReferenceSigner history = signer(3, "history").growTo(21, "order");

    /** The algorithm of the cases that are being added, unless it is Ed25519. */
    private String needs;

    static ObjectNode build() {
        MessageVectors vectors = new MessageVectors();
        vectors.trust(ReferenceKey.ed25519("alice"), "Ed25519");
        vectors.trust(ReferenceKey.ed25519("bob"), "Ed25519");
        vectors.genuine();
        vectors.forged();
        vectors.outOfRange();
        vectors.misencoded();
        vectors.chains();
        vectors.ecdsa();
        vectors.rsa();
        vectors.algorithm(ReferenceKey.mlDsa("erin"), "ML-DSA-65");
        return vectors.root;
    }

    private void trust(ReferenceKey key, String algorithm) {
        keys.addObject()
                .put("algorithm", algorithm)
                .put("id", hex(new ReferenceSigner(key, CONTEXT, 1, "").keyId()))
                .put("spki", hex(key.spki()))
                .put("pem", Pem.encode("PUBLIC KEY", key.spki()));
    }

    /** The cases that each further algorithm has. Returns a tree of its key. */
    private ReferenceSigner algorithm(ReferenceKey key, String name) {
        trust(key, name);
        needs = name;
        ReferenceSigner signer = new ReferenceSigner(key, CONTEXT, 3, name).growTo(7, "order");
        Draft draft = signer.sign(5, 7, 3);
        accept(name, CONTEXT, signer, 5, 7, 3);
        reject(name + ", changed message", draft.saying("order 666"), BAD);
        reject(name + ", changed head signature", draft.damage(6, 1), BAD);
        reject(name + ", padded head signature", draft.with(6, concat(draft.bytes(6), new byte[1])), BAD);
        return signer;
    }

    private void ecdsa() {
        ReferenceSigner signer = algorithm(ReferenceKey.p256("carol"), "ECDSA-P256");
        Draft draft = signer.sign(5, 7, 3);
        byte[] r = Arrays.copyOf(draft.bytes(6), 32);
        BigInteger s = new BigInteger(1, draft.bytes(6), 32, 32);
        byte[] negated = concat(
                r, BigIntegers.asUnsignedByteArray(32, ReferenceKey.P256.getN().subtract(s)));
        add(
                        "ECDSA-P256, s negated",
                        CONTEXT,
                        draft.message(),
                        draft.with(6, negated).signature(),
                        OK)
                .put("keyId", hex(signer.keyId()))
                .put("head", hex(signer.head(7)));
        reject("ECDSA-P256, in DER", draft.with(6, ReferenceKey.der(new BigInteger(1, r), s)), BAD);
        reject("ECDSA-P256, r and s zero", draft.with(6, new byte[64]), BAD);
    }

    private void rsa() {
        ReferenceKey.Rsa key = ReferenceKey.rsa("dave");
        ReferenceSigner signer = algorithm(key.pss(new byte[32]), "RSA-PSS");
        Draft draft = signer.sign(5, 7, 3);
        byte[] head = signer.head(7);
        reject("RSA-PSS, 20-byte salt", draft.with(6, key.pss(new byte[20]).sign(head)), BAD);
        reject("RSA-PSS, PKCS #1 v1.5 padding", draft.with(6, key.pkcs1().sign(head)), BAD);
        byte[] small = IntStream.iterate(0, i -> i + 1)
                .mapToObj(
                        i -> key.pss(ByteBuffer.allocate(32).putInt(i).array()).sign(head))
                .filter(signature -> signature[0] == 0)
                .findFirst()
                .orElseThrow();
        add(
                        "RSA-PSS, leading zero",
                        CONTEXT,
                        draft.message(),
                        draft.with(6, small).signature(),
                        OK)
                .put("keyId", hex(signer.keyId()))
                .put("head", hex(head));
        reject("RSA-PSS, leading zero left out", draft.with(6, Arrays.copyOfRange(small, 1, small.length)), BAD);
    }

    private void genuine() {
        accept("simple", CONTEXT, simple, 0, 1, 0);
        accept("empty message", CONTEXT, signer(1, "empty").add(new byte[0]), 0, 1, 0);
        accept("binary message", CONTEXT, signer(1, "binary").add(new byte[] {0, -1, -128, 13, 10}), 0, 1, 0);
        accept("second key", CONTEXT, new ReferenceSigner("bob", CONTEXT, 2, "bob").growTo(2, "order"), 1, 2, 0);
        for (String context : List.of("commandes/été/注文", "c".repeat(255), "sporf/envelope")) {
            ReferenceSigner signer = new ReferenceSigner("alice", context, 1, context).growTo(1, "order");
            accept("context of " + context.getBytes(UTF_8).length + " bytes", context, signer, 0, 1, 0);
        }
        for (int[] at : new int[][] {{0, 1}, {0, 7}, {3, 7}, {5, 7}, {6, 7}, {7, 8}, {8, 9}, {130, 200}}) {
            accept("merkle, leaf " + at[0] + " of " + at[1], CONTEXT, merkle, at[0], at[1], 0);
        }
        accept("spliced, first batch", CONTEXT, history, 1, 3, 0);
        for (int[] at : new int[][] {{1, 2}, {3, 7}, {4, 7}, {6, 7}, {7, 8}, {8, 16}, {12, 21}}) {
            accept("spliced, size " + at[0] + " to " + at[1], CONTEXT, history, at[1] - 1, at[1], at[0]);
        }
    }

    private void forged() {
        Draft plain = merkle.sign(3, 7, 0);
        Draft spliced = history.sign(5, 7, 3);
        List<Draft> drafts = List.of(simple.sign(0, 1, 0), plain, spliced);
        for (int i = 0; i < drafts.size(); i++) {
            Draft draft = drafts.get(i);
            String scheme = List.of("simple", "merkle", "spliced").get(i);
            reject(scheme + ", changed message", draft.saying("order 666"), BAD);
            reject(scheme + ", changed salt", draft.damage(8), BAD);
            reject(scheme + ", changed tree id", draft.damage(4), BAD);
            reject(scheme + ", changed head signature", draft.damage(6, 0), BAD);
            add(scheme + ", other context", "refunds", draft.message(), draft.signature(), BAD);
        }
        reject("changed first hash of the path", plain.damage(9, 0), BAD);
        reject("changed last hash of the path", plain.damage(9), BAD);
        reject("changed index", plain.with(7, 2), BAD);
        reject("changed size, same shape of path", plain.with(5, 8), BAD);
        reject("changed scheme", plain.with(2, 3), BAD);
        reject("another trusted key's id", plain.with(3, new ReferenceSigner("bob", CONTEXT, 1, "").keyId()), BAD);
        reject("short head signature", plain.with(6, Arrays.copyOf(plain.bytes(6), 63)), BAD);
        reject("padded head signature", plain.with(6, Arrays.copyOf(plain.bytes(6), 65)), BAD);
        reject("longest head signature", plain.with(6, Arrays.copyOf(plain.bytes(6), 8192)), BAD);
        reject("largest size", plain.with(5, 1 << 24).with(9, new byte[24 * 32]), BAD);
        ReferenceSigner stranger = new ReferenceSigner("mallory", CONTEXT, 2, "stranger").growTo(2, "order");
        reject("untrusted key", stranger.sign(0, 2, 0), "UNKNOWN_KEY");
        reject("changed splice root", spliced.damage(11), INCONSISTENT);
        reject("changed splice root, size a power of two", history.sign(5, 7, 4).damage(11), INCONSISTENT);
        reject("changed first hash of the splice", spliced.damage(12, 0), INCONSISTENT);
        reject("changed last hash of the splice", spliced.damage(12), INCONSISTENT);
        reject("changed splice size", spliced.with(10, 5), INCONSISTENT);
        reject("changed splice and head signature", spliced.damage(11).damage(6, 0), BAD);
    }

    private void outOfRange() {
        Draft plain = merkle.sign(3, 7, 0);
        Draft spliced = history.sign(5, 7, 3);
        reject("version 0", plain.with(1, 0), "UNSUPPORTED_VERSION");
        reject("version 2, with an unknown field", plain.with(1, 2).with(13, 1), "UNSUPPORTED_VERSION");
        reject("scheme 0", plain.with(2, 0), MALFORMED);
        reject("scheme 4", plain.with(2, 4), MALFORMED);
        reject("simple with two leaves", simple.sign(0, 2, 0), MALFORMED);
        reject("merkle with a splice", merkle.sign(5, 7, 3), MALFORMED);
        reject("short key id", plain.with(3, new byte[15]), MALFORMED);
        reject("long tree id", plain.with(4, new byte[17]), MALFORMED);
        reject("short salt", plain.with(8, new byte[15]), MALFORMED);
        reject("size 0", plain.with(5, 0), MALFORMED);
        reject("size past 2^24", plain.with(5, (1 << 24) + 1).with(9, new byte[25 * 32]), MALFORMED);
        reject("size that wraps at 32 bits", plain.with(5, (1L << 32) + 7), MALFORMED);
        reject("index equal to size", plain.with(7, 7), MALFORMED);
        reject("negative index", plain.with(7, -1), MALFORMED);
        reject("empty head signature", plain.with(6, new byte[0]), MALFORMED);
        reject("oversized head signature", plain.with(6, new byte[8193]), MALFORMED);
        reject("path with a hash too few", plain.with(9, Arrays.copyOf(plain.bytes(9), 64)), MALFORMED);
        reject("path with a hash too many", plain.with(9, Arrays.copyOf(plain.bytes(9), 128)), MALFORMED);
        reject("path with a partial hash", plain.with(9, Arrays.copyOf(plain.bytes(9), 97)), MALFORMED);
        reject("splice size 0", spliced.with(10, 0), MALFORMED);
        reject("splice to its own size", history.sign(5, 7, 7), MALFORMED);
        reject("short splice root", spliced.with(11, new byte[31]), MALFORMED);
        reject("splice with a hash too few", spliced.with(12, Arrays.copyOf(spliced.bytes(12), 96)), MALFORMED);
    }

    private void misencoded() {
        Draft plain = merkle.sign(0, 1, 0);
        Draft spliced = history.sign(5, 7, 3);
        byte[] whole = plain.signature();
        reject("zero index left out", plain.without(7), MALFORMED);
        reject("empty path left out", plain.without(9), MALFORMED);
        reject("version left out", plain.without(1), MALFORMED);
        reject("splice without its proof", spliced.without(12), MALFORMED);
        reject("splice without its size", spliced.without(10), MALFORMED);
        reject("unknown field", plain.with(13, 1), MALFORMED);
        reject("unknown field after the splice", spliced.with(13, 1), MALFORMED);
        reject("wrong wire type", plain.with(7, new byte[0]), MALFORMED);
        misencoded("empty signature", plain);
        misencoded("truncated", plain, Arrays.copyOf(whole, 60));
        misencoded("trailing zero", plain, whole, new byte[1]);
        misencoded("repeated field", plain, whole, plain.encode(9));
        misencoded("fields out of order", plain, plain.without(8).signature(), plain.encode(8));
        misencoded("overlong value", plain, unhex("088100"), plain.without(1).signature());
        misencoded("overlong tag", plain, unhex("880001"), plain.without(1).signature());
        misencoded("overlong length", plain, plain.without(9).signature(), unhex("4a8000"));
        misencoded("length past the end", plain, plain.without(9).signature(), unhex("4affffffff07"));
    }

    private void chains() {
        Draft first = history.sign(1, 3, 0);
        Draft second = history.sign(4, 7, 3);
        Draft third = history.sign(7, 8, 7);
        Draft fourth = history.sign(15, 21, 8);
        chain("one batch", 1, List.of(merkle.sign(0, 7, 0), merkle.sign(6, 7, 0), merkle.sign(3, 7, 0)), OK, OK, OK);
        chain("in order", 1, List.of(first, second, third, fourth), OK, OK, OK, OK);
        chain("out of order", 1, List.of(third, first, fourth, second), OK, OK, OK, OK);
        chain("with a gap", 2, List.of(first, second, fourth), OK, OK, OK);
        chain("with a splice removed", 2, List.of(first, second.without(10, 11, 12)), OK, OK);
        chain("with a duplicate", 1, List.of(first, second, first), OK, OK, OK);
        chain("with an inconsistent splice", 2, List.of(first, second.damage(12)), OK, INCONSISTENT);
        chain("with a changed message", 2, List.of(first.saying("order 666"), first, second), BAD, OK, OK);
        chain("with a damaged copy of the last head", 2, List.of(first, second.damage(6, 0), second), OK, BAD, OK);

        // Anyone can extend a genuine tree. The splice is true, but the new head has no good signature.
        Draft extension = signer(3, "history")
                .growTo(7, "order")
                .growTo(9, "forged")
                .sign(8, 9, 7)
                .with(6, second.bytes(6));
        chain("with a forged extension", 2, List.of(first, second, extension), OK, OK, BAD);

        Draft impostor = signer(3, "history").growTo(3, "forged").sign(1, 3, 0).with(6, first.bytes(6));
        chain("with a forged head of a spliced size", 2, List.of(impostor, first, second), BAD, OK, OK);
        chain("with a spliced root in another tree", 2, List.of(first.damage(4), second), BAD, OK);

        ArrayNode damaged =
                chain("with a damaged head that is spliced", 1, List.of(first.damage(6, 0), second), OK, OK);
        ((ObjectNode) damaged.get(0)).put("alone", BAD);
    }

    private ArrayNode chain(String name, int operations, List<Draft> drafts, String... results) {
        ArrayNode messages = chains.addObject()
                .put("name", name)
                .put("context", CONTEXT)
                .put("publicKeyOperations", operations)
                .putArray("messages");
        for (int i = 0; i < drafts.size(); i++) {
            messages.addObject()
                    .put("message", hex(drafts.get(i).message()))
                    .put("signature", hex(drafts.get(i).signature()))
                    .put("result", results[i]);
        }
        return messages;
    }

    private void accept(String name, String context, ReferenceSigner signer, int index, int size, int spliceSize) {
        Draft draft = signer.sign(index, size, spliceSize);
        add(name, context, draft.message(), draft.signature(), OK)
                .put("keyId", hex(signer.keyId()))
                .put("head", hex(signer.head(size)));
    }

    private void reject(String name, Draft draft, String reason) {
        add(name, CONTEXT, draft.message(), draft.signature(), reason);
    }

    private void misencoded(String name, Draft draft, byte[]... parts) {
        add(name, CONTEXT, draft.message(), concat(parts), MALFORMED);
    }

    private ObjectNode add(String name, String context, byte[] message, byte[] signature, String result) {
        ObjectNode vector = cases.addObject().put("name", name);
        if (needs != null) {
            vector.put("needs", needs);
        }
        return vector.put("context", context)
                .put("message", hex(message))
                .put("signature", hex(signature))
                .put("result", result);
    }

    private static ReferenceSigner signer(int scheme, String tree) {
        return new ReferenceSigner("alice", CONTEXT, scheme, tree);
    }

    private static String hex(byte[] bytes) {
        return HexFormat.of().formatHex(bytes);
    }

    private static byte[] unhex(String hex) {
        return HexFormat.of().parseHex(hex);
    }
}
