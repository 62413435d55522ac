package dev.sporf.attest.internal.stream;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sporf.internal.codec.ByteWriter;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The key of one stream's MACs. Not thread-safe. */
public final class StreamKey {
    public static final int MAC_LENGTH = 16;

    private static final String ALGORITHM = "HmacSHA256";
    private static final byte[] LABEL = "sporf/stream-key\0".getBytes(US_ASCII);

    private final Mac hmac;

    /** {@code secret} is from {@link KeyShare#agree}, and {@code head} is the SHA-256 of the signature base. */
    public StreamKey(byte[] secret, byte[] head) {
        try {
            hmac = Mac.getInstance(ALGORITHM);
            hmac.init(new SecretKeySpec(secret, ALGORITHM));
            hmac.update(LABEL);
            hmac.init(new SecretKeySpec(hmac.doFinal(head), ALGORITHM));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK lacks " + ALGORITHM, e);
        }
    }

    /** {@code received} is the latest value that a frame has had, or empty. */
    public byte[] mac(long index, long time, boolean end, String position, String received, byte[] chunk) {
        hmac.update(new ByteWriter()
                .u64(index)
                .u64(time)
                .u8(end ? 1 : 0)
                .text(position)
                .text(received)
                .toBytes());
        return Arrays.copyOf(hmac.doFinal(chunk), MAC_LENGTH);
    }
}
