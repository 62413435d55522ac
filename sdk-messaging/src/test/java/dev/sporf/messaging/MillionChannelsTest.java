package dev.sporf.messaging;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class MillionChannelsTest {
    /** In a heap this small, one string kept for each channel would not fit. */
    @Test
    @Timeout(value = 10, unit = MINUTES)
    void aMillionChannelsFitInFortyMegabytes(@TempDir Path folder) throws Exception {
        Path output = folder.resolve("output");
        Process run = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx40m",
                        "-XX:MaxDirectMemorySize=140m",
                        "-XX:+UseSerialGC",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        MillionChannels.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            int status = run.waitFor();
            assertThat(Files.readString(output))
                    .contains("first=1000000 second=1000 delivered=1001000 rejected=1000 gaps=0 pending=0 ");
            assertThat(status).isZero();
        } finally {
            run.destroyForcibly();
        }
    }
}
