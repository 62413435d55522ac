package dev.sporf.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.PrintStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.function.Supplier;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/**
 * The server half of a {@link LoopbackBroker}, which supplies its address. It shows only the JDK's types, so
 * it can run in a class loader of its own beside another version of Kafka's client.
 */
public final class BrokerServer implements Supplier<String>, Closeable {
    private static final String HOST = "127.0.0.1";
    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            controller.listener.names=CONTROLLER
            listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
            auto.create.topics.enable=false
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
            log.cleaner.backoff.ms=100
            log.cleaner.dedupe.buffer.size=4194304
            log.segment.delete.delay.ms=0
            log.initial.task.delay.ms=100
            """;

    private final Path folder = Files.createTempDirectory("sporf-kafka");
    private final String address;
    private final KafkaRaftServer server;

    /** Starts the broker, which takes a few seconds. */
    public BrokerServer() throws IOException {
        Properties settings = new Properties();
        settings.load(new StringReader(SETTINGS));
        try (ServerSocket first = freePort();
                ServerSocket second = freePort()) {
            address = HOST + ":" + first.getLocalPort();
            String controller = HOST + ":" + second.getLocalPort();
            settings.setProperty("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
            settings.setProperty("controller.quorum.voters", "1@" + controller);
            settings.setProperty("log.dirs", folder.resolve("data").toString());
            format(settings);
            server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
        }
        server.startup();
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getAllByName(HOST)[0]);
    }

    private void format(Properties settings) throws IOException {
        Path file = folder.resolve("server.properties");
        try (var out = Files.newOutputStream(file)) {
            settings.store(out, null);
        }
        String[] command = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config", file.toString()};
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        if (StorageTool.execute(command, new PrintStream(output, true, UTF_8)) != 0) {
            throw new IOException("cannot format the broker's storage: " + output.toString(UTF_8));
        }
    }

    @Override
    public String get() {
        return address;
    }

    /** Stops the broker and deletes its data. */
    @Override
    public void close() throws IOException {
        server.shutdown();
        server.awaitShutdown();
        Utils.delete(folder.toFile());
    }
}
