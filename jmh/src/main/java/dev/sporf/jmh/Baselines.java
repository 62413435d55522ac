package dev.sporf.jmh;

import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Arrays;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.params.Ed25519PublicKeyParameters;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** What the queues are compared with. BouncyCastle takes its fastest path: lightweight API, keys decoded once. */
@State(Scope.Thread)
public class Baselines {
    private final byte[][] messages = new Workload().messages;
    private final Ed25519PrivateKeyParameters secret = new Ed25519PrivateKeyParameters(new SecureRandom());
    private final Ed25519PublicKeyParameters key = secret.generatePublicKey();
    private final byte[][] signatures = Arrays.stream(messages).map(this::sign).toArray(byte[][]::new);
    private final MessageDigest digest;
    private final byte[] leaf = new byte[1 + 16 + messages[0].length];
    private final byte[] node = new byte[1 + 32 + 32];
    private int position;

    public Baselines() {
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    byte[] signEach() {
        return sign(messages[next()]);
    }

    void verifyEach() {
        int i = next();
        if (!key.verify(Ed25519.Algorithm.Ed25519, null, messages[i], 0, messages[i].length, signatures[i], 0)) {
            throw new IllegalStateException("a genuine signature was rejected");
        }
    }

    /** The least that any tree spends on a message: one leaf hash and one node hash. */
    void hashingFloor() throws DigestException {
        digest.update(leaf);
        digest.digest(node, 1, 32);
        digest.update(node);
        digest.digest(leaf, 1, 32);
    }

    private byte[] sign(byte[] message) {
        byte[] signature = new byte[Ed25519.SIGNATURE_SIZE];
        secret.sign(Ed25519.Algorithm.Ed25519, null, message, 0, message.length, signature, 0);
        return signature;
    }

    private int next() {
        position = (position + 1) % messages.length;
        return position;
    }
}
