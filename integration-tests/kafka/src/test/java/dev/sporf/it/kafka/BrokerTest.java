package dev.sporf.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.messaging.kafka.Rejection;
import dev.sporf.messaging.kafka.RejectionHandler;
import dev.sporf.messaging.kafka.SigningProducer;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One broker for all tests; and for each test a key, topics of its own, and clients that are closed after it. */
@ExtendWith(BrokerTest.SharedBroker.class)
abstract class BrokerTest {
    static final String SIGNATURE = "sporf-signature";

    /** Tags a test that runs with the oldest supported kafka-clients as well as the newest. */
    static final String EACH_CLIENT = "each-client";

    /** Takes a test of such a class out of the run with the oldest. */
    static final String NEWEST_CLIENT = "newest-client";

    static final Duration POLL = Duration.ofMillis(50);

    private static final AtomicInteger NAMES = new AtomicInteger();
    static LoopbackBroker broker;

    final SigningKey key = SigningKey.generate();
    final List<Rejection> rejections = new CopyOnWriteArrayList<>();
    private final Deque<AutoCloseable> clients = new ArrayDeque<>();

    static final class SharedBroker implements BeforeAllCallback {
        @Override
        public void beforeAll(ExtensionContext context) {
            broker = context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(SharedBroker.class, unused -> start(), LoopbackBroker.class);
        }

        private static LoopbackBroker start() {
            String clients = System.getProperty("sporf.broker.clients");
            try {
                return clients == null ? new LoopbackBroker() : new LoopbackBroker(isolated(clients));
            } catch (IOException | ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }

        /** The broker needs the kafka-clients of its own version, whichever the tests have. */
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
        private static <S extends Supplier<String> & Closeable> S isolated(String clients)
                throws IOException, ReflectiveOperationException {
            List<URL> path = new ArrayList<>(List.of(Path.of(clients).toUri().toURL()));
            for (String entry : classPath()) {
                if (!entry.contains("kafka-clients")) {
                    path.add(Path.of(entry).toUri().toURL());
                }
            }
            ClassLoader loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
            ClassLoader before = Thread.currentThread().getContextClassLoader();
            Thread.currentThread().setContextClassLoader(loader);
            try {
                return (S) loader.loadClass("dev.sporf.it.kafka.BrokerServer")
                        .getConstructor()
                        .newInstance();
            } finally {
                Thread.currentThread().setContextClassLoader(before);
            }
        }
    }

    @AfterEach
    void closeClients() throws Exception {
        for (AutoCloseable client : clients) {
            client.close();
        }
    }

    <T extends AutoCloseable> T closing(T client) {
        clients.push(client);
        return client;
    }

    static List<String> classPath() {
        return List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
    }

    static String newName() {
        return "t" + NAMES.incrementAndGet();
    }

    static String topic(int partitions) {
        String name = newName();
        broker.createTopic(name, partitions, Map.of());
        return name;
    }

    /** Settings for any client of strings, and then these pairs of name and value. */
    static Map<String, Object> config(Object... pairs) {
        Map<String, Object> config = new HashMap<>(Map.of(
                "bootstrap.servers",
                broker.address(),
                "key.serializer",
                StringSerializer.class,
                "value.serializer",
                StringSerializer.class,
                "key.deserializer",
                StringDeserializer.class,
                "value.deserializer",
                StringDeserializer.class,
                "auto.offset.reset",
                "earliest",
                "isolation.level",
                "read_committed",
                "fetch.max.wait.ms",
                10,
                "retry.backoff.ms",
                10,
                "enable.metrics.push",
                false));
        for (int i = 0; i < pairs.length; i += 2) {
            config.put((String) pairs[i], pairs[i + 1]);
        }
        return config;
    }

    SigningProducer<String, String> producer(SigningKey signer, Object... pairs) {
        return closing(SigningProducer.builder(signer).build(config(pairs)));
    }

    Producer<String, String> plainProducer() {
        return closing(new KafkaProducer<>(config()));
    }

    /** For a key that stays away: the producer gives up soon. Nothing that it sends is expected to arrive. */
    SigningProducer<String, String> impatientProducer(SigningKey signer, Object... pairs) {
        Map<String, Object> config = config(pairs);
        config.putAll(Map.of("delivery.timeout.ms", 600, "request.timeout.ms", 500));
        return closing(SigningProducer.builder(signer).build(config));
    }

    /** Writes copies of records, as anyone can who may write to the topic. */
    @SafeVarargs
    final void forge(String topic, int partition, ConsumerRecord<String, String>... records) {
        try (Producer<String, String> plain = new KafkaProducer<>(config())) {
            for (var record : records) {
                submit(plain, new ProducerRecord<>(topic, partition, record.key(), record.value(), record.headers()));
            }
        }
    }

    /** Lets the consumer past a stranger's record at once. */
    static VerifyingConsumer.Builder neverWaiting(VerifyingConsumer.Builder builder) {
        return builder.quarantine(Duration.ZERO, rejection -> {});
    }

    VerifyingConsumer.Builder verifying() {
        return verifying(rejections::add);
    }

    VerifyingConsumer.Builder verifying(RejectionHandler handler) {
        return VerifyingConsumer.builder(KeyRing.of(key.verifyingKey()), (signer, topic) -> true, handler);
    }

    <C extends Consumer<?, ?>> C assigned(C consumer, String topic) {
        closing(consumer)
                .assign(consumer.partitionsFor(topic).stream()
                        .map(info -> new TopicPartition(topic, info.partition()))
                        .toList());
        return consumer;
    }

    /** Polls until the consumer is at the end of its partitions. */
    static <K, V> List<ConsumerRecord<K, V>> readToEnd(Consumer<K, V> consumer) {
        Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
        List<ConsumerRecord<K, V>> records = new ArrayList<>();
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            consumer.poll(POLL).forEach(records::add);
        }
        return records;
    }

    static <K, V> List<ConsumerRecord<K, V>> read(Consumer<K, V> consumer, int atLeast) {
        List<ConsumerRecord<K, V>> records = new ArrayList<>();
        while (records.size() < atLeast) {
            consumer.poll(POLL).forEach(records::add);
        }
        return records;
    }

    List<ConsumerRecord<String, String>> readVerified(VerifyingConsumer.Builder builder, String topic) {
        return readToEnd(assigned(builder.<String, String>build(config()), topic));
    }

    List<ConsumerRecord<String, String>> readPlain(String topic) {
        return readToEnd(assigned(new KafkaConsumer<String, String>(config()), topic));
    }

    static void send(Producer<String, String> producer, String topic, String... values) {
        for (String value : values) {
            submit(producer, new ProducerRecord<>(topic, value));
        }
        producer.flush();
    }

    /** For records whose fate the test learns by reading the topic. */
    static <K, V> void submit(Producer<K, V> producer, ProducerRecord<K, V> record) {
        var unused = producer.send(record);
    }

    static ProducerRecord<String, String> copy(ConsumerRecord<String, String> record, String topic) {
        return new ProducerRecord<>(topic, null, record.key(), record.value(), record.headers());
    }

    static Header header(String name, String value) {
        return new RecordHeader(name, value == null ? null : value.getBytes(UTF_8));
    }

    /** As name=value, without the signature. */
    static List<String> headersOf(ConsumerRecord<?, ?> record) {
        return Stream.of(record.headers().toArray())
                .filter(header -> !header.key().equals(SIGNATURE))
                .map(header -> header.key() + "=" + (header.value() == null ? null : new String(header.value(), UTF_8)))
                .toList();
    }

    static byte[] signatureOf(ConsumerRecord<?, ?> record) {
        return record.headers().lastHeader(SIGNATURE).value();
    }

    static <V> List<V> values(List<ConsumerRecord<String, V>> records) {
        return records.stream().map(ConsumerRecord::value).toList();
    }

    static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(Integer::toString).toList();
    }

    List<Rejection.Reason> reasons() {
        return rejections.stream().map(Rejection::reason).toList();
    }
}
