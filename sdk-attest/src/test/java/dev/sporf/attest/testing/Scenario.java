package dev.sporf.attest.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Answer.Inclusion;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.outgoing.Exchange;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.Leaves;
import dev.sporf.attest.internal.outgoing.SignatureBase;
import dev.sporf.attest.internal.wire.Statement;
import dev.sporf.attest.internal.wire.Ticket;
import dev.sporf.attest.internal.wire.TreeHead;
import dev.sporf.internal.codec.Json;
import dev.sporf.tree.MerkleTree;
import java.net.URI;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.bouncycastle.math.ec.rfc8032.Ed25519;

/** One exchange with an honest server, until a test changes a field. {@link #play} makes what the server sends. */
public final class Scenario {
    /** 2027-01-01T00:00:00Z. */
    public static final long NOW = 1_798_761_600_000L;

    public static final String ORIGIN = "https://shop.example";
    public static final String ENDPOINT = "/.well-known/sporf/";

    public enum Form {
        SIGNED,
        FOLLOW_UP,
        STATIC
    }

    /** The response's headers, and the follow-up proof. */
    public record Played(Map<String, String> headers, String ticket, Answer answer) {}

    public TestNode web = new TestNode("web");
    /** Null for a server that attests its own clock. */
    public TestNode time;

    public String method = "GET";
    public String url = ORIGIN + "/orders/7?view=full";
    public String nonce = Bytes.base64url(TestNode.bytes("nonce", 16));
    public int status = 200;
    public final Map<String, String> fields = new LinkedHashMap<>(Map.of("content-type", "text/plain"));
    public byte[] body = "order 7".getBytes(UTF_8);

    public Form form = Form.SIGNED;
    public String endpoint = ENDPOINT;
    public String position = "1";
    public boolean isPublic;
    public boolean sendsDigest = true;
    public boolean usesHave;
    public long created = NOW / 1000;
    public long firstTime = NOW - 2000;
    public long secondTime = NOW + 500;

    public UnaryOperator<String> editInput = UnaryOperator.identity();
    public UnaryOperator<Epoch> editFirst = UnaryOperator.identity();
    public UnaryOperator<Inclusion> editProof = UnaryOperator.identity();
    public Runnable betweenEpochs = () -> {};

    private final byte[] signingKey = TestNode.bytes("signing key", 32);
    private final byte[] publicKey = new byte[32];

    public Scenario() {
        Ed25519.generatePublicKey(signingKey, 0, publicKey, 0);
    }

    /** The policy that approves the nodes as they are now. Its first entry is the web server's. */
    public ObjectNode policy(String origin) {
        ObjectNode policy = Json.newDocument("policy");
        ObjectNode entry = web.policyEntry("web").put("ownClock", time == null);
        entry.putArray("origins").add(origin);
        policy.putArray("servers").add(entry);
        if (time != null) {
            policy.withArrayProperty("servers").add(time.policyEntry("time"));
        }
        return policy;
    }

    public Played play() {
        URI uri = URI.create(url);
        Exchange plain = new Exchange(
                method, uri.getScheme(), uri.getRawAuthority(), uri.getRawPath(), uri.getRawQuery(), status, fields);
        byte[] digest = Bytes.sha256(body);
        Exchange exchange = fields.containsKey(plain.digestField()) ? plain : plain.withDigest(digest);
        Map<String, String> headers = new LinkedHashMap<>(fields);
        if (sendsDigest && exchange.digestField() != null) {
            headers.put(exchange.digestField(), exchange.fields().get(exchange.digestField()));
        }

        Ticket ticket;
        byte[] leaf;
        if (form == Form.STATIC) {
            leaf = exchange.fileLeaf(digest);
            ticket = new Ticket.File(Id.of(leaf));
            headers.put("sporf-proof", "v=1, static");
        } else {
            byte[] salt = TestNode.bytes("salt " + position, 16);
            leaf = Leaves.response(salt, prove(exchange, headers));
            ticket = new Ticket.Response(web.run, position, salt);
        }
        headers.put("x-attest-url", endpoint + "proof/" + ticket);

        betweenEpochs.run();
        MerkleTree tree = treeAround(leaf);
        TreeHead head = TreeHead.of(tree);
        Epoch second = form == Form.STATIC
                ? epoch(2, secondTime, TreeHead.EMPTY, head)
                : epoch(2, secondTime, head, TreeHead.EMPTY);
        return new Played(
                headers, ticket.toString(), editProof.apply(new Inclusion(second, 1, tree.inclusionProof(1))));
    }

    public Epoch timeEpoch(long millis, TreeHead nonces) {
        return time.quote(new Statement.Time(time.run, 1, millis, nonces), null);
    }

    /** A tree of three, with the leaf at index 1. */
    public static MerkleTree treeAround(byte[] leaf) {
        MerkleTree tree = new MerkleTree();
        tree.append(TestNode.bytes("left", 32));
        tree.append(leaf);
        tree.append(TestNode.bytes("right", 32));
        return tree;
    }

    public static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    /** Adds the form's headers, and returns the signature base. */
    private byte[] prove(Exchange exchange, Map<String, String> headers) {
        String keyId = form == Form.SIGNED ? Bytes.base64url(publicKey) : null;
        String input = editInput.apply(SignatureBase.input(
                exchange, new SignatureBase.Parameters(created, keyId, isPublic ? null : nonce, isPublic)));
        byte[] base = SignatureBase.of(exchange, input);
        if (form == Form.FOLLOW_UP) {
            headers.put("sporf-proof", "v=1, input=" + input);
            return base;
        }
        byte[] signature = new byte[64];
        Ed25519.sign(signingKey, 0, base, 0, base.length, signature, 0);
        Epoch first = editFirst.apply(epoch(1, firstTime, TreeHead.EMPTY, TreeHead.EMPTY));
        String epoch = usesHave ? "have=:" + base64(first.id().bytes()) : "epoch=:" + base64(first.toBytes());
        headers.put("signature-input", "sporf=" + input);
        headers.put("signature", "sporf=:" + base64(signature) + ":");
        headers.put("sporf-proof", "v=1, " + epoch + ":, index=1, path=:" + base64(keys().inclusionProof(1)) + ":");
        return base;
    }

    private MerkleTree keys() {
        return treeAround(Leaves.key(publicKey));
    }

    private Epoch epoch(long sequence, long millis, TreeHead responses, TreeHead files) {
        Epoch clock = time == null ? null : timeEpoch(millis, TreeHead.EMPTY);
        Id clockId = clock == null ? null : clock.id();
        return web.quote(
                new Statement.Web(web.run, sequence, millis, clockId, TreeHead.of(keys()), responses, files), clock);
    }
}
