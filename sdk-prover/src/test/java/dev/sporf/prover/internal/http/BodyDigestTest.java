package dev.sporf.prover.internal.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.wire.Bytes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class BodyDigestTest {
    private static final byte[] TEXT = "a line of text\n".repeat(2000).getBytes(US_ASCII);
    private static final int FIXED_HEADER = 10;

    @Test
    void gzipWithAnyHeaderAndInAnyPiecesGivesWhatTheJdkReads() throws IOException {
        for (int flags = 0; flags < 32; flags++) {
            ByteArrayOutputStream twoMembers = new ByteArrayOutputStream();
            twoMembers.write(gzip(flags));
            twoMembers.write(gzip(31 - flags));
            byte[] body = twoMembers.toByteArray();
            byte[] expected = Bytes.sha256(new GZIPInputStream(new ByteArrayInputStream(body)).readAllBytes());
            for (int piece : new int[] {1, 7, body.length}) {
                assertThat(digest("GZip", body, piece)).as("flags %d", flags).isEqualTo(expected);
            }
        }
    }

    @Test
    void brokenGzipHasNoDigest() throws IOException {
        byte[] body = gzip(0);
        for (int length = 1; length < body.length; length++) {
            assertThat(digest("gzip", Arrays.copyOf(body, length), 16)).isNull();
        }
        assertThat(digest("gzip", Arrays.copyOf(body, body.length + 1), 16)).isNull();
        assertThat(digest("gzip", TEXT, 16)).isNull();
    }

    @Test
    void deflateMustBeWhole() throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new DeflaterOutputStream(compressed)) {
            out.write(TEXT);
        }
        byte[] body = compressed.toByteArray();
        assertThat(digest("deflate", body, 5)).isEqualTo(Bytes.sha256(TEXT));
        assertThat(digest("deflate", Arrays.copyOf(body, body.length - 1), 5)).isNull();
        assertThat(digest("deflate", Arrays.copyOf(body, body.length + 1), 5)).isNull();
    }

    @Test
    void otherCodingsAreNotGuessedAt() {
        assertThat(digest("identity", TEXT, 100)).isEqualTo(Bytes.sha256(TEXT));
        assertThat(BodyDigest.of("br")).isNull();
        assertThat(BodyDigest.of("gzip, gzip")).isNull();
    }

    private static byte[] digest(String coding, byte[] body, int piece) {
        BodyDigest digest = BodyDigest.of(coding);
        for (int at = 0; at < body.length; at += piece) {
            digest.update(body, at, Math.min(piece, body.length - at));
        }
        return digest.finish();
    }

    private static byte[] gzip(int flags) throws IOException {
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(plain)) {
            out.write(TEXT);
        }
        byte[] bytes = plain.toByteArray();
        bytes[3] = (byte) flags;
        ByteArrayOutputStream member = new ByteArrayOutputStream();
        member.write(bytes, 0, FIXED_HEADER);
        if ((flags & 4) != 0) {
            member.write((flags & 1) == 0 ? new byte[] {0, 0} : Arrays.copyOf(new byte[] {2, 1}, 2 + 258));
        }
        if ((flags & 8) != 0) {
            member.write("name\0".getBytes(US_ASCII));
        }
        if ((flags & 16) != 0) {
            member.write(0);
        }
        if ((flags & 2) != 0) {
            CRC32 crc = new CRC32();
            crc.update(member.toByteArray());
            member.write(new byte[] {(byte) crc.getValue(), (byte) (crc.getValue() >> 8)});
        }
        member.write(bytes, FIXED_HEADER, bytes.length - FIXED_HEADER);
        return member.toByteArray();
    }
}
