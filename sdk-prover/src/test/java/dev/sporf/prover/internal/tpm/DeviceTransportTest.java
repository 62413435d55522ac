package dev.sporf.prover.internal.tpm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.sporf.attest.testing.Programs;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ThreadPoolExecutor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A device that works is tried by the test that boots a kernel. */
class DeviceTransportTest {
    @TempDir
    Path folder;

    @Test
    void neverCreatesOrOverwritesAFile() throws IOException {
        Path path = folder.resolve("tpmrm0");
        try (TpmClient tpm = new TpmAddress.Device(path).connect(KeyType.P256, Duration.ofMinutes(1))) {
            assertThatIOException().isThrownBy(tpm::attestationKey).withMessageEndingWith("tpmrm0 does not exist");
            assertThat(path).doesNotExist();
            Files.writeString(path, "notes");
            assertThatIOException().isThrownBy(tpm::attestationKey).withMessageEndingWith("is not a device");
            assertThat(path).hasContent("notes");
        }
    }

    /** A pipe gives back the one byte that was written, and then nothing. */
    @Test
    void aDeviceThatHangsHoldsOneThreadAndNoQueue() throws IOException {
        Programs.run(folder, "mkfifo", "pipe").succeeded();
        ThreadPoolExecutor worker = DeviceTransport.newWorker();
        for (int attempt = 0; attempt < 5; attempt++) {
            TpmTransport transport = new DeviceTransport(folder.resolve("pipe"), worker);
            assertThatIOException()
                    .isThrownBy(() -> transport.exchange(new byte[1], new Deadline(Duration.ofMillis(50))))
                    .isInstanceOf(InterruptedIOException.class);
            transport.close();
        }
        assertThat(worker.getLargestPoolSize()).isEqualTo(1);
        assertThat(worker.getQueue()).as("only the closing of the first").hasSizeLessThanOrEqualTo(1);
    }
}
