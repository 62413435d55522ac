package dev.sporf.it.deployments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.testing.Ports;
import dev.sporf.attest.testing.Programs;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The JavaScript library's streams and event source, against the server. */
class JavaScriptStreamTest extends Deployments {
    private WebServer web;

    @BeforeEach
    void start() throws Exception {
        int port = Ports.free();
        web = web(port, "/", site(local(port)));
        web.shop.ticks.load = () -> {
            web.filter().measure(Files.writeString(scratch.resolve("intruder.jar"), "unapproved"));
            return null;
        };
    }

    @ParameterizedTest
    @ValueSource(strings = {"node", "chromium"})
    void onlyVerifiedChunksAndEventsAreDelivered(String runtime) throws Exception {
        Programs.require(runtime);
        assertThat(node("streams.js", policyFile(), local(web.port()), runtime)).containsExactly("as expected");
    }

    @Test
    void eventsThatHaveBeenReadTakeNoMemory() throws Exception {
        // A chunk that stayed in memory would take about 1,000 bytes.
        assertThat(node(
                        "stream-memory.js",
                        policyFile(),
                        local(web.port()),
                        Integer.getInteger("sporf.events", 20_000)))
                .singleElement()
                .satisfies(growth -> assertThat(Long.parseLong(growth)).isLessThan(4 << 20));
    }
}
