package dev.sporf.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.testing.Logs;
import dev.sporf.internal.codec.FormatException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LogFilesTest {
    private static final HexFormat HEX = HexFormat.of();

    private final List<LogEntry> entries = Logs.AWKWARD;
    private final LogEntry entry = entries.get(0);

    @ParameterizedTest
    @ValueSource(strings = {"clean", "windows", "blank lines", "trimmed", "upper case"})
    void theAsciiFormGivesTheSameEntries(String variant) {
        String text = entries.stream().map(LogFilesTest::line).collect(Collectors.joining());
        String saved = switch (variant) {
            case "windows" -> "\uFEFF" + text.replace("\n", "\r\n");
            case "blank lines" -> "\n" + text.replace("\n10 ", "\n\n  \n10 ") + "\n";
            case "trimmed" -> text.replace(" \n", "\n");
            case "upper case" ->
                text.replace(entry.digestHex(), entry.digestHex().toUpperCase(Locale.ROOT));
            default -> text;
        };
        assertThat(Logs.bytes(LogFiles.parse(saved.getBytes(UTF_8)))).isEqualTo(Logs.bytes(entries));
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
}
