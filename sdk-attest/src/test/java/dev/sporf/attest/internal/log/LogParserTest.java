package dev.sporf.attest.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.FormatException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LogParserTest {
    private static final HexFormat HEX = HexFormat.of();

    private final byte[] digest = Bytes.sha256();
    private final LogEntry entry = LogEntry.of(13, digest, "/a");
    private final List<LogEntry> entries = List.of(
            entry,
            withThirdField("ima-sig", "/grüße", "0302"),
            withThirdField("ima-sig", "/two\nlines", ""),
            withThirdField("ima-sig", "/old kernel cafe", ""),
            withThirdField("ima-buf", "kexec-cmdline", "726f"),
            LogEntry.of(9, digest, "/ends\n"));

    @Test
    void readsAllThreeTemplates() {
        assertThat(LogParser.parse(LogWriter.write(entries)))
                .usingRecursiveComparison()
                .isEqualTo(entries);
    }

    @Test
    void aCutEntryIsAnErrorUnlessTheLogIsBeingWritten() {
        byte[] two = LogWriter.write(List.of(entry, entry));
        for (int length = entry.length() + 1; length < two.length; length++) {
            byte[] cut = Arrays.copyOf(two, length);
            assertMalformed(cut, "entry 1 is truncated");
            assertThat(LogParser.parseWholeEntries(cut)).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "3, -1, PCR number",
        "27, 127, template",
        "28, 120, template",
        "37, 127, 1 MiB",
        "41, -1, longer than its data",
        "48, 120, algorithm",
        "82, 2, after its last field",
        "88, 120, zero byte"
    })
    void namesTheWrongField(int offset, byte value, String message) {
        byte[] bytes = entry.toBytes();
        bytes[offset] = value;
        assertMalformed(bytes, message);
    }

    @Test
    void holdsToItsLimits() {
        byte[] tooMany = LogWriter.write(Collections.nCopies(LogParser.MAX_ENTRIES + 1, entry));
        assertMalformed(tooMany, "500,000");
        assertThat(LogParser.parse(Arrays.copyOf(tooMany, tooMany.length - entry.length())))
                .hasSize(LogParser.MAX_ENTRIES);
        assertMalformed(new byte[LogParser.MAX_BYTES + 1], "64 MiB");
    }

    @Test
    void extendsTheDataAndNeverTheTemplateHash() {
        byte[] bytes = entry.toBytes();
        bytes[4] ^= 1;
        LogEntry damaged = LogParser.parse(bytes).get(0);
        assertThat(damaged.matchesTemplateHash()).isFalse();
        assertThat(damaged.extendValue(false)).isEqualTo(Bytes.sha256(entry.data()));
        assertThat(damaged.extendValue(true)).isEqualTo(Arrays.copyOf(entry.templateHash(), 32));
    }

    @Test
    void aViolationExtendsOnes() {
        byte[] bytes = entry.toBytes();
        Arrays.fill(bytes, 4, 24, (byte) 0);
        LogEntry violation = LogParser.parse(bytes).get(0);
        assertThat(violation.violation()).isTrue();
        assertThat(HEX.formatHex(violation.extendValue(false))).isEqualTo("ff".repeat(32));
        assertThat(HEX.formatHex(violation.extendValue(true))).isEqualTo("ff".repeat(20) + "00".repeat(12));
    }

    @Test
    void replayPassesOverOtherPcrsAndStopsAtItsTarget() {
        Replay replay = new Replay(10, Bank.SHA256, false);
        byte[] zeros = new byte[32];
        byte[] target = Bytes.sha256(zeros, Bytes.sha256(entries.get(1).data()));
        assertThat(replay.entriesBetween(zeros, target, entries)).hasValue(2);
        assertThat(replay.entriesBetween(zeros, digest, entries)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"clean", "windows", "blank lines", "trimmed", "upper case"})
    void theAsciiFormGivesTheSameEntries(String variant) {
        String text = entries.stream().map(LogParserTest::line).collect(Collectors.joining());
        String saved = switch (variant) {
            case "windows" -> "\uFEFF" + text.replace("\n", "\r\n");
            case "blank lines" -> "\n" + text.replace("\n10 ", "\n\n  \n10 ") + "\n";
            case "trimmed" -> text.replace(" \n", "\n");
            case "upper case" ->
                text.replace(entry.digestHex(), entry.digestHex().toUpperCase(Locale.ROOT));
            default -> text;
        };
        assertThat(LogWriter.write(LogFiles.parse(saved.getBytes(UTF_8)))).isEqualTo(LogWriter.write(entries));
    }

    @Test
    void aBadAsciiLineIsNamed() {
        String good = line(entry);
        for (String bad :
                List.of("10 beef ima-ng sha1:00 /a", good.replace("ima-ng", "ima"), good.replace(":e", ":"))) {
            assertThatThrownBy(() -> LogFiles.parse((good + bad).getBytes(UTF_8)))
                    .isInstanceOf(FormatException.class)
                    .hasMessageStartingWith("line 2 ");
        }
        assertThat(LogFiles.parse(good.replace("/a", "/b").getBytes(UTF_8))).noneMatch(LogEntry::matchesTemplateHash);
    }

    @Test
    void aLongRunOfTabsIsReadInOnePass() {
        // With backtracking, the bad line would take hours.
        String start = line(entry) + "x" + "\t".repeat(2_000_000);
        assertThat(LogFiles.parse(start.getBytes(UTF_8))).hasSize(1);
        assertThatThrownBy(() -> LogFiles.parse((start + " z z").getBytes(UTF_8)))
                .hasMessageStartingWith("line 2 ");
    }

    private LogEntry withThirdField(String template, String path, String hex) {
        byte[] third = HEX.parseHex(hex);
        byte[] two = LogEntry.of(10, digest, path).data();
        byte[] data = LogEntry.littleEndian(two.length + 4 + third.length)
                .put(two)
                .putInt(third.length)
                .put(third)
                .array();
        return new LogEntry(10, Bank.SHA1.newDigest().digest(data), template, data, "sha256", digest, path);
    }

    /** As the kernel prints it. */
    private static String line(LogEntry entry) {
        int twoFields = LogEntry.of(0, entry.digest(), entry.path()).data().length;
        byte[] data = entry.data();
        String third = data.length == twoFields ? "" : " " + HEX.formatHex(data, twoFields + 4, data.length);
        return "%2d %s %s sha256:%s %s%s\n"
                .formatted(
                        entry.pcr(),
                        HEX.formatHex(entry.templateHash()),
                        entry.template(),
                        entry.digestHex(),
                        entry.path(),
                        third);
    }

    private static void assertMalformed(byte[] log, String message) {
        assertThatThrownBy(() -> LogParser.parse(log))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining(message);
    }
}
