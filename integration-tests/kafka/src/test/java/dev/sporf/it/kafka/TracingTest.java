package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.messaging.kafka.SigningProducer;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs a relay under the real OpenTelemetry agent, which exports nothing. */
public class TracingTest extends BrokerTest {
    private static final List<String> TRACES = List.of("a".repeat(32), "b".repeat(32));

    /** Takes the broker, the topic to read, the topic to write and a key file. */
    public static final class Relay {
        private Relay() {}

        public static void main(String[] args) throws IOException {
            SigningKey key = SigningKey.fromPem(Path.of(args[3]));
            Map<String, Object> config = Map.of("bootstrap.servers", args[0], "auto.offset.reset", "earliest");
            var verifying = VerifyingConsumer.builder(KeyRing.of(key.verifyingKey()), (signer, topic) -> true, r -> {});
            try (var consumer = verifying.build(config, new StringDeserializer(), new StringDeserializer());
                    var producer = SigningProducer.builder(key)
                            .build(config, new StringSerializer(), new StringSerializer())) {
                consumer.assign(List.of(new TopicPartition(args[1], 0)));
                for (int left = TRACES.size(); left > 0; ) {
                    for (var record : consumer.poll(POLL)) {
                        submit(producer, new ProducerRecord<>(args[2], record.value()));
                        left--;
                    }
                }
            }
        }
    }

    @Test
    void aRecordKeepsItsSendersTrace(@TempDir Path dir) throws Exception {
        Path keyFile = dir.resolve("key.pem");
        SigningKey shared = SigningKey.generate(keyFile);
        String input = topic(1);
        String output = topic(1);
        var producer = producer(shared);
        for (String trace : TRACES) {
            Header parent = header("traceparent", "00-" + trace + "-" + "1".repeat(16) + "-01");
            submit(producer, new ProducerRecord<>(input, null, "k", trace, List.of(parent)));
        }
        producer.flush();

        String agent = classPath().stream()
                .filter(entry -> entry.contains("opentelemetry-javaagent"))
                .findFirst()
                .orElseThrow();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-javaagent:" + agent,
                "-Dotel.instrumentation.common.default-enabled=false"));
        List.of("kafka", "executors").forEach(name -> command.add("-Dotel.instrumentation." + name + ".enabled=true"));
        List.of("traces", "metrics", "logs").forEach(name -> command.add("-Dotel." + name + ".exporter=none"));
        command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath()), Relay.class.getName()));
        command.addAll(List.of(broker.address(), input, output, keyFile.toString()));
        Path log = dir.resolve("log");
        Process relay = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        closing(relay::destroyForcibly);
        assertThat(relay.waitFor()).as(Files.readString(log)).isZero();

        var verifying = VerifyingConsumer.builder(KeyRing.of(shared.verifyingKey()), (signer, name) -> true, r -> {});
        assertThat(readVerified(verifying, output))
                .hasSize(2)
                .allSatisfy(record -> assertThat(headersOf(record))
                        .singleElement()
                        .asString()
                        .startsWith("traceparent=00-" + record.value()));
    }
}
