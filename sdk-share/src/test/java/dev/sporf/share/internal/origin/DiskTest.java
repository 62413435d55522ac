package dev.sporf.share.internal.origin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.KeyId;
import dev.sporf.share.internal.disk.Stamp;
import dev.sporf.share.internal.wire.Ack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskTest {
    @TempDir
    Path dir;

    @Test
    void aFolderThatBecameALinkAfterTheCheckIsNotFollowed() throws Exception {
        Path sub = Files.createDirectories(dir.resolve("shared/sub"));
        Files.writeString(sub.resolve("file"), "text");
        SharedFolder folder = new SharedFolder(dir.resolve("shared"));
        assertThat(folder.stamp("sub/file").size()).isEqualTo(4);
        folder.open("sub/file").close();
        Files.createSymbolicLink(sub, Files.move(sub, dir.resolve("outside")));
        assertThatThrownBy(() -> folder.open("sub/file")).isInstanceOf(IOException.class);
    }

    @Test
    void aCopyThatKeepsTheSizeAndTheTimeIsNoticed() throws Exception {
        Path file = Files.writeString(dir.resolve("file"), "old");
        FileTime modified = Files.getLastModifiedTime(file);
        SharedFolder folder = new SharedFolder(dir);
        Stamp before = folder.stamp("file");
        assertThat(folder.stamp("file")).isEqualTo(before);
        assertThat(before.text()).doesNotContain("dev");
        Thread.sleep(50); // The kernel's clock for files is coarse.
        Files.setLastModifiedTime(Files.writeString(file, "new"), modified);
        assertThat(folder.stamp("file")).isNotEqualTo(before);
    }

    @Test
    void aPairHasFewSessionsEvenAcrossARestart() throws Exception {
        try (CreditLedger ledger = new CreditLedger(dir.resolve("ledger"))) {
            for (int session = 0; session < CreditLedger.MAX_SESSIONS; session++) {
                assertThat(ledger.credit(ack(session, 1), 1000)).isEqualTo(1);
            }
        }
        try (CreditLedger ledger = new CreditLedger(dir.resolve("ledger"))) {
            assertThat(ledger.credit(ack(CreditLedger.MAX_SESSIONS, 1), 1000)).isZero();
            assertThat(ledger.credit(ack(0, 101), 1000)).isEqualTo(100);
        }
    }

    @Test
    void aRefusedSecondOpenerLeavesTheLockInPlace() throws Exception {
        Path file = dir.resolve("ledger");
        CreditLedger earlier = new CreditLedger(file);
        earlier.close();
        try (CreditLedger first = new CreditLedger(file)) {
            earlier.close();
            assertThatThrownBy(() -> new CreditLedger(file)).hasMessageContaining("another origin");
            assertThat(openInAnotherProcess(file)).contains("another origin");
            assertThat(first.credits()).isEmpty();
        }
        assertThat(openInAnotherProcess(file)).contains("opened");
    }

    private static String openInAnotherProcess(Path ledger) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java, "-cp", System.getProperty("java.class.path"), Opener.class.getName(), ledger.toString())
                .redirectErrorStream(true)
                .start();
        return new String(process.getInputStream().readAllBytes(), UTF_8);
    }

    static final class Opener {
        private Opener() {}

        public static void main(String[] args) throws IOException {
            new CreditLedger(Path.of(args[0])).close();
            System.out.println("opened");
        }
    }

    private static Ack ack(int session, long bytes) {
        byte[] id = Arrays.copyOf(new byte[] {(byte) session}, Ack.SESSION_BYTES);
        return new Ack(
                new byte[32], KeyId.fromHex("01".repeat(16)), KeyId.fromHex("02".repeat(16)), id, 1, bytes, List.of());
    }

    @Test
    void theLedgerGoesOnAfterATornEntry() throws Exception {
        Path file = dir.resolve("ledger");
        KeyId provider = KeyId.fromHex("01".repeat(16));
        for (int bytes = 100; bytes <= 300; bytes += 100) {
            try (CreditLedger ledger = new CreditLedger(file)) {
                assertThat(ledger.credit(ack(0, bytes), 1000)).isEqualTo(100);
                assertThat(ledger.credits()).isEqualTo(Map.of(provider, (long) bytes));
            }
            Files.write(file, new byte[40], APPEND);
        }
    }
}
