package dev.sporf.prover.internal.machine;

import static dev.sporf.prover.internal.machine.Machines.explainsItsQuote;
import static dev.sporf.prover.internal.machine.Machines.measure;
import static dev.sporf.prover.internal.machine.Machines.names;
import static dev.sporf.prover.internal.machine.Machines.settings;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.log.LogParser;
import dev.sporf.attest.internal.policy.CertificateFile;
import dev.sporf.attest.internal.policy.NodeCertificate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.PublicKey;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SoftwareMachineTest {
    @TempDir
    Path folder;

    @Test
    void aRestartWritesItsPolicyOnlyIfThatHasChanged() throws IOException {
        Path file = folder.resolve("policy.json");
        FileTime longAgo = FileTime.fromMillis(0);
        for (String program : List.of("one", "two")) {
            try (Machine machine = open()) {
                measure(machine, folder, program);
                MatchingPolicy.write(MatchingPolicy.time(machine), file);
                assertThat(Files.getLastModifiedTime(file)).isNotEqualTo(longAgo);
                Files.setLastModifiedTime(file, longAgo);
                MatchingPolicy.write(MatchingPolicy.time(machine), file);
                assertThat(Files.getLastModifiedTime(file)).isEqualTo(longAgo);
            }
        }
    }

    @Test
    void measuresEachVersionOfAFileOnce() throws IOException {
        Path classes = Files.createDirectories(folder.resolve("classes/a"));
        try (Machine machine = open()) {
            measure(machine, classes, "one", "two");
            Files.writeString(classes.resolve("two"), "changed");
            machine.measure(List.of(classes.getParent()));
            assertThat(names(machine)).containsExactly("one", "two", "two");
            assertThat(explainsItsQuote(machine)).isTrue();
            assertThat(LogParser.parse(machine.log(LogKind.APP, 2).orElseThrow()))
                    .hasSize(1);
            assertThat(machine.log(LogKind.APP, 9).orElseThrow()).isEmpty();
            assertThat(machine.log(LogKind.IMA, 0)).isEmpty();
            assertThatIOException()
                    .isThrownBy(() -> machine.measure(List.of(folder.resolve("absent"))))
                    .withMessageContaining("absent");
        }
    }

    @Test
    void openingIsAFreshBootWithTheSameKey() throws IOException {
        try (Machine first = open()) {
            measure(first, folder, "one");
            try (Machine second = open()) {
                assertThat(second.attestationKey()).isEqualTo(first.attestationKey());
                assertThat(second.boot()).isNotEqualTo(first.boot());
                assertThat(names(second)).isEmpty();
            }
        }
    }

    @Test
    void replicasThatStartAtOnceShareOnePrivateKeyFile() throws Exception {
        Path key = folder.resolve("shared/key");
        CyclicBarrier together = new CyclicBarrier(8);
        Callable<PublicKey> replica = () -> {
            together.await();
            try (Machine machine = Machine.open(settings("tpm=software:" + key))) {
                return machine.attestationKey();
            }
        };
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<PublicKey>> keys = threads.invokeAll(Collections.nCopies(8, replica));
        threads.shutdown();
        for (Future<PublicKey> other : keys) {
            assertThat(other.get()).isEqualTo(keys.get(0).get());
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(key)))
                .isEqualTo("rw-------");
        assertThat(key.getParent().toFile().list()).containsExactly("key");
    }

    @Test
    void aDamagedKeyIsNamedAndNeverReplaced() throws IOException {
        Path key = Files.writeString(folder.resolve("software-attester.key"), "nonsense");
        assertThatIOException().isThrownBy(this::open).withMessageContaining(key + " is not a P-256 private key");
        assertThat(key).hasContent("nonsense");
    }

    @Test
    void aCertificateIsServedOnceItIsThere() throws IOException {
        try (Machine machine = open()) {
            assertThat(CertificateFile.read(machine.certificateFile())).isEmpty();
            Files.write(folder.resolve("node-certificate.json"), new byte[] {1});
            assertThat(CertificateFile.read(machine.certificateFile())).hasValue(new byte[] {1});
            Files.write(machine.certificateFile(), new byte[NodeCertificate.MAX_BYTES + 1]);
            assertThat(CertificateFile.read(machine.certificateFile())).isEmpty();
        }
    }

    private Machine open() throws IOException {
        return Machine.open(settings("tpm=software", "state-dir=" + folder));
    }
}
