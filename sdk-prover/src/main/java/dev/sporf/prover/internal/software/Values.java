package dev.sporf.prover.internal.software;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.attest.internal.policy.Digest;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.files.WholeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.macs.HMac;
import org.bouncycastle.crypto.params.KeyParameter;
import org.jspecify.annotations.Nullable;

/**
 * Measures named values, which a policy then approves by their digests, as it does files. A digest covers the name as
 * well, so a value that is approved under one name is not approved under another.
 *
 * <p>Logs and policies are public, and a password can be guessed from its hash. So a value that may be secret is hashed
 * under the operator's salt, which is read only once such a value turns up. Not thread-safe.
 */
public final class Values {
    private static final String VALUE_LABEL = "sporf value 1\0";
    private static final String SALT_LABEL = "sporf value salt 1\0";
    private static final int MIN_SALT_LENGTH = 32;
    private static final String MAKE_SALT = "`openssl rand -hex 32`";

    private final @Nullable Path saltFile;
    private final String remedy;
    private byte @Nullable [] key;

    /** {@code remedy} tells the user where a missing salt goes, such as "give it to --salt". */
    public Values(@Nullable Path saltFile, String remedy) {
        this.saltFile = saltFile;
        this.remedy = remedy;
    }

    /** An application's own values, any of which may be secret. Their names get {@code value:} in front. */
    public List<NamedDigest> ofApplication(Map<String, String> values) throws IOException {
        List<NamedDigest> measured = new ArrayList<>();
        for (Map.Entry<String, String> value : new TreeMap<>(values).entrySet()) {
            String name = "value:" + value.getKey();
            measured.add(new NamedDigest(name, secret(name, value.getValue())));
        }
        return measured;
    }

    /** For a value that anyone may know. */
    static Digest plain(String name, String value) {
        return Digest.of(Bytes.sha256(encode(name, value)));
    }

    Digest secret(String name, String value) throws IOException {
        if (key == null) {
            key = readKey(name);
        }
        byte[] message = encode(name, value);
        HMac mac = new HMac(new SHA256Digest());
        mac.init(new KeyParameter(key));
        mac.update(message, 0, message.length);
        byte[] digest = new byte[mac.getMacSize()];
        mac.doFinal(digest, 0);
        return Digest.of(digest);
    }

    private static byte[] encode(String name, String value) {
        if (name.indexOf('\0') >= 0) {
            throw new IllegalArgumentException("a value's name must not hold a NUL");
        }
        return (VALUE_LABEL + name + '\0' + value).getBytes(UTF_8);
    }

    /** The label matters: HMAC replaces a long key by its SHA-256, and IMA may publish just that of this file. */
    private byte[] readKey(String neededFor) throws IOException {
        if (saltFile == null || Files.notExists(saltFile)) {
            throw new IOException(neededFor + " may hold a secret, so it is measured only with a salt"
                    + (saltFile == null ? "" : ", and " + saltFile + " does not exist") + ". Save the output of "
                    + MAKE_SALT + " in one file for the servers and for `sporf policy create`, and " + remedy);
        }
        String salt = new String(WholeFiles.read(saltFile, 1), UTF_8).replaceAll("[\\s\\uFEFF]", "");
        if (salt.length() < MIN_SALT_LENGTH || !salt.matches("\\p{Graph}+")) {
            throw new IOException(saltFile + ": a salt is at least " + MIN_SALT_LENGTH
                    + " random characters of ASCII, such as the output of " + MAKE_SALT);
        }
        return Bytes.sha256((SALT_LABEL + salt).getBytes(UTF_8));
    }
}
