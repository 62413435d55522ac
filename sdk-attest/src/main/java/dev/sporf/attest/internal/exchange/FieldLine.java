package dev.sporf.attest.internal.exchange;

import dev.sporf.attest.internal.wire.Bytes;
import java.security.MessageDigest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One covered line of a response. Where evidence withholds it, it has no value and no salt. */
public record FieldLine(String name, @Nullable String value, byte @Nullable [] salt, byte[] hash) {
    private static final byte[] ROOT = SaltedHash.label("sporf/fields");

    public static FieldLine of(String name, String value, byte[] salt) {
        return new FieldLine(name, value.replace('\t', ' '), salt, SaltedHash.ofField(salt, name, value));
    }

    /** The salt of the line at this place in its group. */
    public static byte[] salt(byte[] secret, int index) {
        return SaltedHash.salt(secret, Integer.toString(index));
    }

    /** The root of a group, which the signature covers. */
    public static byte[] root(List<FieldLine> lines) {
        MessageDigest root = Bytes.digest("SHA-256");
        root.update(ROOT);
        for (FieldLine line : lines) {
            root.update(SaltedHash.vec16(line.name));
            root.update(line.hash);
        }
        return root.digest();
    }
}
