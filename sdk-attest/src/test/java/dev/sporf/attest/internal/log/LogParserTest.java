package dev.sporf.attest.internal.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.testing.Logs;
import dev.sporf.internal.codec.FormatException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogParserTest {
    private static final HexFormat HEX = HexFormat.of();

    private final byte[] digest = Bytes.sha256();
    private final List<LogEntry> entries = Logs.AWKWARD;
    private final LogEntry entry = entries.get(0);

    @Test
    void readsAllThreeTemplates() {
        assertThat(LogParser.parse(Logs.bytes(entries)))
                .usingRecursiveComparison()
                .isEqualTo(entries);
    }

    @Test
    void aCutEntryIsAnErrorUnlessTheLogIsBeingWritten() {
        byte[] two = Logs.bytes(List.of(entry, entry));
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
        byte[] tooMany = Logs.bytes(Collections.nCopies(LogParser.MAX_ENTRIES + 1, entry));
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
        PcrReplay replay = new PcrReplay(10, Bank.SHA256, false);
        byte[] zeros = new byte[32];
        byte[] target = Bytes.sha256(zeros, Bytes.sha256(entries.get(1).data()));
        assertThat(replay.entriesBetween(zeros, target, entries)).hasValue(2);
        assertThat(replay.entriesBetween(zeros, digest, entries)).isEmpty();
    }

    private static void assertMalformed(byte[] log, String message) {
        assertThatThrownBy(() -> LogParser.parse(log))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining(message);
    }
}
