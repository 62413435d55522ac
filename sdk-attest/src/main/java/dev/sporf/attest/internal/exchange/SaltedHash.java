package dev.sporf.attest.internal.exchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.codec.ByteWriter;

/** Each value has a salt of its own, derived one way from a secret, so showing one value gives no other away. */
public final class SaltedHash {
    public static final int SECRET_LENGTH = 16;

    private static final byte[] SALT = label("sporf/salt");
    private static final byte[] FIELD = label("sporf/field");

    private SaltedHash() {}

    public static byte[] salt(byte[] secret, String label) {
        return Bytes.sha256(SALT, secret, label.getBytes(ISO_8859_1));
    }

    /** The caller has made sure that each character is one byte. The JDK's client delivers a tab as a space. */
    public static byte[] ofField(byte[] salt, String name, String value) {
        return Bytes.sha256(FIELD, salt, vec16(name), value.replace('\t', ' ').getBytes(ISO_8859_1));
    }

    static byte[] vec16(String name) {
        return new ByteWriter(Short.BYTES + name.length())
                .vec16(name.getBytes(ISO_8859_1))
                .toBytes();
    }

    static byte[] label(String text) {
        return (text + '\0').getBytes(ISO_8859_1);
    }
}
