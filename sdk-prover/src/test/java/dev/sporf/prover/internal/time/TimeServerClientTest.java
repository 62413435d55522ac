package dev.sporf.prover.internal.time;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.testing.LiveSite;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimeServerClientTest {
    @Test
    void anAnswerMayReachTheLimitButNotPassIt() throws IOException {
        try (LiveSite site = new LiveSite()) {
            site.handlers.put("/time", exchange -> LiveSite.reply(exchange, 200, new byte[9]));
            TimeServerClient client = new TimeServerClient(site.url("/"), Duration.ofMinutes(1));
            assertThat(client.get("time", 9)).hasValue(new byte[9]);
            assertThatIOException().isThrownBy(() -> client.get("time", 8)).withMessageContaining("longer than 8");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"X-Endless: ", "Content-Length: 999999\r\n\r\n"})
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void anAnswerThatTricklesIsGivenUpAndItsConnectionClosed(String start) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            FutureTask<Void> trickle = new FutureTask<>(() -> {
                try (Socket socket = server.accept()) {
                    OutputStream out = socket.getOutputStream();
                    out.write(("HTTP/1.1 200 OK\r\n" + start).getBytes(US_ASCII));
                    while (true) {
                        out.write('x');
                        Thread.sleep(10);
                    }
                }
            });
            new Thread(trickle).start();
            URI address = URI.create("http://127.0.0.1:" + server.getLocalPort() + "/");

            assertThatIOException()
                    .isThrownBy(() -> new TimeServerClient(address, Duration.ofMillis(300)).get("time", 1 << 20))
                    .withMessage("it took more than 300 ms");
            assertThatThrownBy(trickle::get).hasCauseInstanceOf(IOException.class);
        }
    }
}
