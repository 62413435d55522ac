package dev.sporf.attest.internal.exchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.internal.codec.FormatException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Holds what both sides share to docs/formats/exchange.md, whose formulas are written out here. */
class ExchangeHashesTest {
    private static final byte[] SECRET = bytes("0123456789abcdef");

    private static byte[] bytes(String text) {
        return text.getBytes(ISO_8859_1);
    }

    private static byte[] salt(String label) {
        return Bytes.sha256(bytes("sporf/salt\0"), SECRET, bytes(label));
    }

    private static byte[] hash(String label, String name, String value) {
        return Bytes.sha256(bytes("sporf/field\0"), salt(label), bytes("\0" + (char) name.length() + name + value));
    }

    private static List<String> mismatches(String method, String entries, Map<String, List<String>> arrived) {
        return RequestCommitment.parse("v=2, fields=\"" + entries + "\"")
                .mismatches(method, SECRET, name -> arrived.getOrDefault(name, List.of()));
    }

    @Test
    void aRootIsThatOfItsNamedLines() {
        List<FieldLine> lines = List.of(
                FieldLine.of("link", "a", FieldLine.salt(SECRET, 0)),
                FieldLine.of("link", "\u00e9", FieldLine.salt(SECRET, 1)));
        assertThat(FieldLine.root(lines))
                .isEqualTo(Bytes.sha256(
                        bytes("sporf/fields\0\0\4link"),
                        hash("0", "link", "a"),
                        bytes("\0\4link"),
                        hash("1", "link", "\u00e9")));
    }

    @Test
    void aBodysHashIsThatOfItsBlocks() {
        BodyHash hash = new BodyHash(BodyHash.salt(SECRET));
        byte[] start = Bytes.sha256(bytes("sporf/body\0"), salt("@body"));
        assertThat(hash.soFar()).isEqualTo(start);
        hash.update(ByteBuffer.allocate(1_048_577));
        assertThat(hash.soFar())
                .isEqualTo(Bytes.sha256(
                        bytes("sporf/body\0"),
                        salt("@body"),
                        Bytes.sha256(new byte[1_048_576]),
                        Bytes.sha256(new byte[1])));
    }

    @Test
    void aFieldMustBeAsItsEntrySays() {
        String cookie = "cookie=" + Bytes.base64url(hash("cookie", "cookie", "a=1; b=2"));
        assertThat(mismatches("GET", cookie, Map.of("cookie", List.of(" a=1", "", "b=2"))))
                .isEmpty();
        assertThat(mismatches("GET", cookie, Map.of("cookie", List.of("a=1")))).containsExactly("cookie");
        assertThat(mismatches("GET", cookie, Map.of())).containsExactly("cookie");

        Map<String, List<String>> added =
                Map.of("x-role", List.of("admin"), "authorization", List.of("x"), "if-match", List.of("*"));
        assertThat(mismatches("GET", "authorization=?", added)).isEmpty();
        assertThat(mismatches("PUT", "x-role=", added)).containsExactly("x-role", "authorization", "if-match");
    }

    @Test
    void linesMayNotHideAValueFromAReaderOfTheFirst() {
        for (String name : List.of("x-a", "authorization", "if-unmodified-since")) {
            String entry = name + "=" + Bytes.base64url(hash(name, name, "a, b"));
            assertThat(mismatches("PUT", entry, Map.of(name, List.of("a, b")))).isEmpty();
            assertThat(mismatches("PUT", entry, Map.of(name, List.of("", "a, b"))))
                    .containsExactly(name);
            assertThat(mismatches("PUT", entry, Map.of(name, List.of("a", "b"))))
                    .isEqualTo(name.equals("x-a") ? List.of() : List.of(name));
        }
    }

    @Test
    void aCharacterThatIsNoByteCannotPassForAQuestionMark() {
        String entry = "x-a=" + Bytes.base64url(hash("x-a", "x-a", "?"));
        assertThat(mismatches("GET", entry, Map.of("x-a", List.of("?")))).isEmpty();
        assertThat(mismatches("GET", entry, Map.of("x-a", List.of("\u0131")))).containsExactly("x-a");

        String list = FieldList.write(SECRET, List.of(FieldLine.of("x-a", "?", FieldLine.salt(SECRET, 0))));
        assertThat(FieldList.parse(list).get(0).findIn("?")).isNotNull();
        assertThat(FieldList.parse(list).get(0).findIn("\u0131")).isNull();
    }

    @Test
    void aCommitmentHasOneSpellingOfEachEntry() {
        assertThat(List.of("A=", "a= a=", "a=  b=", "a", "=?", "a=AAAA"))
                .allSatisfy(entries -> assertThatThrownBy(() -> mismatches("GET", entries, Map.of()))
                        .isInstanceOf(FormatException.class));
    }
}
