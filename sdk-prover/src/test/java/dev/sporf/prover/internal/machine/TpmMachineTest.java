package dev.sporf.prover.internal.machine;

import static dev.sporf.prover.internal.machine.Machines.explainsItsQuote;
import static dev.sporf.prover.internal.machine.Machines.measure;
import static dev.sporf.prover.internal.machine.Machines.names;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.testing.FaultyTpm;
import dev.sporf.attest.testing.FaultyTpm.Fault;
import dev.sporf.attest.testing.Programs;
import dev.sporf.attest.testing.Swtpm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TpmMachineTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final int FILES_EACH = 30;

    @TempDir
    Path folder;

    @AutoClose
    Swtpm swtpm;

    private Path log;

    @BeforeEach
    void start() throws IOException {
        swtpm = new Swtpm(folder.resolve("tpm"));
        log = folder.resolve("app-pcr13.log");
    }

    @Test
    void theLogSurvivesARestartAndBeginsAfreshAfterAReboot() throws IOException {
        Id boot = runOnce("old", "kept");
        try (Machine machine = open()) {
            measure(machine, folder, "kept", "new");
            assertThat(machine.boot()).isEqualTo(boot);
            assertThat(names(machine)).containsExactly("old", "kept", "new");
            assertThat(explainsItsQuote(machine)).isTrue();
        }
        swtpm.reboot();
        try (Machine machine = open()) {
            measure(machine, folder, "new");
            assertThat(machine.boot()).isNotEqualTo(boot);
            assertThat(names(machine)).containsExactly("new");
            assertThat(explainsItsQuote(machine)).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"DROP_COMMAND", "DROP_RESPONSE"})
    void theNextProcessFinishesWhatAKilledOneBegan(Fault fault) throws IOException {
        try (FaultyTpm faulty = new FaultyTpm(swtpm);
                Machine killed = open("tpm=" + faulty.address())) {
            AtomicInteger extensions = new AtomicInteger();
            faulty.inject(command ->
                    command == FaultyTpm.PCR_EXTEND && extensions.incrementAndGet() == 2 ? fault : Fault.NONE);
            assertThatIOException().isThrownBy(() -> measure(killed, folder, "a", "b", "c"));
        }
        byte[] half = Arrays.copyOf(
                LogEntry.of(13, new byte[32], "/half written".repeat(9)).toBytes(), 150);
        Files.write(log, half, APPEND);
        runOnce("d");
        try (Machine machine = open()) {
            assertThat(names(machine)).containsExactly("a", "b", "c", "d");
            assertThat(explainsItsQuote(machine)).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"changed", "cut", "deleted", "newer", "extended"})
    void aLogThatDoesNotReplayStopsStartUpUntilAReboot(String damage) throws IOException {
        runOnce("a", "b");
        byte[] bytes = Files.readAllBytes(log);
        switch (damage) {
            case "changed" -> bytes[bytes.length - 2] ^= 1;
            case "cut" -> bytes = Arrays.copyOf(bytes, bytes.length - 1);
            case "newer" -> bytes["sporf/app-log".length()] = 2;
            case "extended" -> extend(13, Bytes.sha256());
            default -> {}
        }
        Files.write(log, bytes);
        if (damage.equals("deleted")) {
            Files.delete(log);
        }
        assertThatIOException()
                .isThrownBy(this::open)
                .withMessageContainingAll(log.toString(), "does not replay", "reboot");
        swtpm.reboot();
        runOnce("a");
    }

    @Test
    void aPcrThatTheBootExtendsNeedsItsStartingValue() throws IOException {
        extend(13, Bytes.sha256());
        String start = HEX.formatHex(Bytes.sha256(new byte[32], Bytes.sha256()));
        assertThatIOException().isThrownBy(this::open).withMessageContainingAll(start, "app-pcr-start");
        try (Machine machine = open("app-pcr-start=" + start)) {
            measure(machine, folder, "a");
            assertThat(explainsItsQuote(machine)).isTrue();
        }
    }

    @Test
    void doesNotStartWithoutItsTpm() {
        swtpm.close();
        assertThatIOException().isThrownBy(this::open).withMessageContaining(swtpm.address() + " cannot be reached");
    }

    @Test
    void aResetUnderARunningProcessLosesNoMeasurement() throws IOException {
        runOnce("earlier");
        try (Machine machine = open()) {
            measure(machine, folder, "running");
            swtpm.reboot();
            assertThat(explainsItsQuote(machine)).isTrue();
            assertThat(names(machine)).containsExactly("earlier", "running");

            swtpm.reboot();
            runOnce("first after the reset");
            assertThat(explainsItsQuote(machine)).isTrue();
            assertThat(names(machine)).containsExactly("first after the reset", "running");
        }
    }

    @Test
    void aStrayExtensionIsQuotedAndReported() throws IOException {
        try (Machine machine = open()) {
            measure(machine, folder, "a");
            extend(7, Bytes.sha256());
            assertThat(explainsItsQuote(machine)).isTrue();
            assertThat(machine.state().pinnedPcrs().get(7)).isNotEqualTo(new byte[32]);
            assertThat(machine.problems()).isEmpty();

            extend(13, Bytes.sha256());
            assertThat(explainsItsQuote(machine)).isFalse();
            assertThat(machine.problems()).singleElement().asString().contains("does not replay");
        }
    }

    @Test
    void anOrdinaryQuoteReadsNoPcr() throws IOException {
        try (FaultyTpm faulty = new FaultyTpm(swtpm);
                Machine machine = open("tpm=" + faulty.address())) {
            measure(machine, folder, "a");
            faulty.drainCommands();
            assertThat(explainsItsQuote(machine)).isTrue();
            assertThat(faulty.drainCommands())
                    .contains(FaultyTpm.QUOTE)
                    .doesNotContain(FaultyTpm.PCR_READ, FaultyTpm.CREATE_PRIMARY);
        }
    }

    @Test
    void processesAndThreadsShareOneTpmAndOneLog() throws Exception {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        String classPath = System.getProperty("java.class.path");
        List<Callable<Object>> workers = new ArrayList<>();
        for (String name : List.of("p", "q")) {
            workers.add(() -> Programs.run(
                            folder,
                            java,
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            classPath,
                            Worker.class.getName(),
                            swtpm.address(),
                            folder,
                            name)
                    .succeeded());
            workers.add(() -> {
                Worker.main(new String[] {swtpm.address(), folder.toString(), "thread-" + name});
                return name;
            });
        }
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Machine watcher = open()) {
            for (Future<Object> worker : threads.invokeAll(workers)) {
                worker.get();
            }
            assertThat(explainsItsQuote(watcher)).isTrue();
            assertThat(names(watcher)).hasSize(4 * FILES_EACH).doesNotHaveDuplicates();
        } finally {
            threads.shutdown();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void followsTheKernelsList(boolean sha1Padded) throws IOException {
        Path list = folder.resolve("ima");
        LogEntry first = LogEntry.of(10, Bytes.sha256(), "boot_aggregate");
        LogEntry second = LogEntry.of(10, Bytes.sha256(), "/bin/sh");
        assertThatIOException().isThrownBy(() -> open("ima-log=" + list)).withMessageContaining("ima-log=none");
        Files.write(list, first.toBytes(), CREATE);
        assertThatIOException()
                .isThrownBy(() -> open("ima-log=" + list))
                .withMessageContaining("does not replay to PCR 10");

        extend(10, first.extendValue(sha1Padded));
        Files.write(list, second.toBytes(), APPEND);
        try (Machine machine = open("ima-log=" + list)) {
            assertThat(machine.state().logs().get(LogKind.IMA).sha1Padded()).isEqualTo(sha1Padded);
            assertThat(machine.quote(new byte[32]).imaEntries())
                    .as("the list is ahead")
                    .isEqualTo(1);
            extend(10, second.extendValue(sha1Padded));
            Files.write(list, first.toBytes(), APPEND);
            extend(10, first.extendValue(sha1Padded));
            assertThat(machine.quote(new byte[32]).imaEntries()).isEqualTo(3);
            assertThat(explainsItsQuote(machine)).isTrue();

            swtpm.reboot();
            assertThat(explainsItsQuote(machine)).isFalse();
            assertThat(machine.problems()).singleElement().asString().contains("IMA list");
        }
    }

    private Id runOnce(String... files) throws IOException {
        try (Machine machine = open()) {
            measure(machine, folder, files);
            assertThat(explainsItsQuote(machine)).isTrue();
            return machine.boot();
        }
    }

    private Machine open(String... more) throws IOException {
        List<String> settings = new ArrayList<>(List.of("tpm=" + swtpm.address(), "state-dir=" + folder));
        settings.addAll(List.of(more));
        return Machine.open(Machines.settings(settings.toArray(String[]::new)));
    }

    private void extend(int pcr, byte[] value) throws IOException {
        swtpm.tool("tpm2_pcrextend", pcr + ":sha256=" + HEX.formatHex(value));
    }

    /** Measures and quotes by turns. Its arguments are the TPM, the folder and a name for its files. */
    public static final class Worker {
        private Worker() {}

        public static void main(String[] args) throws IOException {
            try (Machine machine = Machine.open(
                    Machines.settings("tpm=" + args[0], "state-dir=" + args[1], "tpm-timeout-millis=60000"))) {
                for (int i = 0; i < FILES_EACH; i++) {
                    measure(machine, Path.of(args[1]), args[2] + i);
                    machine.quote(new byte[32]);
                    assertThat(machine.problems()).isEmpty();
                }
            }
        }
    }
}
