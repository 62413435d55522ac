package dev.sporf.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** A one-node Kafka cluster in this process, on 127.0.0.1 alone, with its data in a temporary folder. Thread-safe. */
public final class LoopbackBroker implements AutoCloseable {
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
    private final Admin admin;

    /** Starts the broker, which takes a few seconds. */
    public LoopbackBroker() throws IOException {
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
        admin = Admin.create(Map.of("bootstrap.servers", address));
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

    /** Returns the value for {@code bootstrap.servers}. */
    public String address() {
        return address;
    }

    /** Creates a topic, and returns once each partition has a leader that answers. */
    public void createTopic(String name, int partitions, Map<String, String> settings) {
        admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
        for (int partition = 0; partition < partitions; partition++) {
            while (!isLed(new TopicPartition(name, partition))) {
                Utils.sleep(10);
            }
        }
    }

    /** The broker learns of a topic a moment after the controller has made it. */
    private boolean isLed(TopicPartition partition) {
        try {
            admin.listOffsets(Map.of(partition, OffsetSpec.latest()))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
            return true;
        } catch (RuntimeException e) {
            if (e.getCause() instanceof UnknownTopicOrPartitionException) {
                return false;
            }
            throw e;
        }
    }

    /** Deletes a topic and frees its disk space. */
    public void deleteTopic(String name) {
        admin.deleteTopics(List.of(name))
                .all()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }

    /** Stops the broker and deletes its data. */
    @Override
    public void close() throws IOException {
        admin.close();
        server.shutdown();
        server.awaitShutdown();
        Utils.delete(folder.toFile());
    }
}
