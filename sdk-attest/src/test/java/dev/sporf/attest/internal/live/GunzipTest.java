package dev.sporf.attest.internal.live;

import static dev.sporf.attest.testing.LiveSite.gzip;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import org.junit.jupiter.api.Test;

class GunzipTest {
    @Test
    void readsMembersWithAnyOptionalFieldsInAnyPieces() throws Exception {
        String text = "an event\n".repeat(3000);
        String plain = new String(gzip(text.getBytes(ISO_8859_1)), ISO_8859_1);
        String empty = new String(gzip(new byte[0]), ISO_8859_1);
        for (int flags = 0; flags < 32; flags++) {
            String member = plain.substring(0, 3)
                    + (char) flags
                    + plain.substring(4, 10)
                    + ((flags & 4) == 0 ? "" : "\1\1" + "\0".repeat(257))
                    + ((flags & 8) == 0 ? "" : "name\0")
                    + ((flags & 16) == 0 ? "" : "\0")
                    + ((flags & 2) == 0 ? "" : "cc")
                    + plain.substring(10);
            for (int piece : new int[] {1, 7, 9999}) {
                assertThat(decode(member + empty + member, piece)).isEqualTo(text + text);
            }
        }
        assertThatThrownBy(() -> decode(plain + "more", 9999)).isInstanceOf(DataFormatException.class);
        assertThatThrownBy(() -> decode(plain.substring(0, 10) + "\7", 1)).isInstanceOf(DataFormatException.class);
    }

    private static String decode(String coded, int pieceLength) throws DataFormatException {
        Gunzip gunzip = new Gunzip();
        StringBuilder out = new StringBuilder();
        for (int at = 0; at < coded.length(); at += pieceLength) {
            ByteBuffer piece = ISO_8859_1.encode(coded.substring(at, Math.min(coded.length(), at + pieceLength)));
            for (ByteBuffer some = gunzip.decode(piece); some.hasRemaining(); some = gunzip.decode(piece)) {
                out.append(ISO_8859_1.decode(some));
            }
        }
        return out.toString();
    }
}
