package dev.sporf.chat.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.testing.Ports;
import dev.sporf.attest.testing.Programs;
import dev.sporf.chat.Eventually;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TpmTest {
    @Test
    void theDemoRunsOnATpmAndDoesNotPretendToRebootIt(@TempDir Path folder) throws Exception {
        int port = Ports.free();
        Process swtpm = new ProcessBuilder(
                        Programs.require("swtpm").toString(),
                        "socket",
                        "--tpm2",
                        "--tpmstate=dir=" + folder,
                        "--server=type=tcp,bindaddr=127.0.0.1,port=" + port,
                        "--flags=not-need-init,startup-clear")
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            Eventually.holds("swtpm listens", () -> listens(port));
            check(new Demo.Settings(0, folder.resolve("state"), "swtpm://127.0.0.1:" + port, 0));
        } finally {
            swtpm.destroyForcibly().waitFor();
        }
    }

    private static void check(Demo.Settings settings) throws Exception {
        try (Demo demo = Demo.start(settings)) {
            Visitor north = new Visitor(demo.north);
            assertThat(north.attested("/").verdict().softwareAttester()).isFalse();
            assertThat(new Visitor(demo.south).attested("/").verdict().softwareAttester())
                    .isFalse();

            assertThat(north.get("/demo/api/about").get("canReboot").asBoolean())
                    .isFalse();
            assertThat(north.order("reboot", "lobby")).isEqualTo(409);

            assertThat(north.order("load", "lobby")).isEqualTo(200);
            assertThatThrownBy(() -> north.attested("/")).hasMessageContaining("unapproved-plugin.jar");
        }
    }

    private static boolean listens(int port) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }
}
