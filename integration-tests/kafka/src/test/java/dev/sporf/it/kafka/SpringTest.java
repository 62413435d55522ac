package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.SigningKey;
import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.SigningProducer;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.retrytopic.SameIntervalTopicReuseStrategy;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.ClassUtils;

@Tag(BrokerTest.EACH_CLIENT)
public class SpringTest extends BrokerTest {
    private static final String TYPE = "__TypeId__";

    /** Spring Kafka 4 has classes for Jackson 3, and 3.3 only those for Jackson 2. */
    private static final String JSON = Stream.of("JacksonJson", "Json")
            .map(name -> "org.springframework.kafka.support.serializer." + name)
            .filter(name -> ClassUtils.isPresent(name + "Serializer", null))
            .findFirst()
            .orElseThrow();

    public record Order(String item) {}

    /** Cannot handle a "broken" order, which therefore goes twice through the retry topic to the dead-letter one. */
    @EnableKafka
    public static class Shop {
        final BlockingQueue<String> seen = new LinkedBlockingQueue<>();

        @RetryableTopic(
                attempts = "3",
                sameIntervalTopicReuseStrategy = SameIntervalTopicReuseStrategy.SINGLE_TOPIC,
                autoCreateTopics = "false")
        @KafkaListener(topics = "orders", groupId = "shop")
        public void receive(ConsumerRecord<String, Order> record) {
            note(record);
            if (record.value().item().equals("broken")) {
                throw new IllegalStateException("thrown on purpose");
            }
        }

        @DltHandler
        public void note(ConsumerRecord<String, Order> record) {
            seen.add(record.topic() + " " + record.value().item());
        }
    }

    private <V> DefaultKafkaProducerFactory<String, V> producers(SigningKey signer, Map<String, Object> settings) {
        return producers(SigningProducer.builder(signer), settings);
    }

    private <V> DefaultKafkaProducerFactory<String, V> producers(
            SigningProducer.Builder signing, Map<String, Object> settings) {
        var factory = new DefaultKafkaProducerFactory<String, V>(settings) {
            @Override
            protected Producer<String, V> createRawProducer(Map<String, Object> config) {
                return signing.build(config, getKeySerializer(), getValueSerializer());
            }
        };
        closing(factory::destroy);
        return factory;
    }

    private static <V> ConsumerFactory<String, V> consumers(
            VerifyingConsumer.Builder verifying, Map<String, Object> settings) {
        return new DefaultKafkaConsumerFactory<>(settings) {
            @Override
            protected Consumer<String, V> createRawConsumer(Map<String, Object> config) {
                return verifying.build(config, getKeyDeserializer(), getValueDeserializer());
            }
        };
    }

    @Test
    void aListenerGetsOnlyVerifiedRecordsAndRetriesKeepTheirSignature() throws Exception {
        List.of("orders", "orders-retry", "orders-dlt").forEach(topic -> broker.createTopic(topic, 1, Map.of()));
        Map<String, Object> json = config(
                "value.serializer", JSON + "Serializer",
                "value.deserializer", JSON + "Deserializer",
                "spring.json.trusted.packages", Order.class.getPackageName());
        send(plainProducer(), "orders", "not even JSON");
        new KafkaTemplate<>(this.<Order>producers(key, json))
                .send("orders", new Order("tea"))
                .get();
        // Another program's JSON, which the shop's serializer would not write back byte for byte.
        var foreign = new ProducerRecord<String, String>("orders", "{ \"item\" : \"broken\" }");
        foreign.headers().add(header(TYPE, Order.class.getName()));
        new KafkaTemplate<>(this.<String>producers(key, config())).send(foreign).get();

        var containers = new ConcurrentKafkaListenerContainerFactory<String, Order>();
        containers.setConsumerFactory(
                consumers(verifying().requireHeaders(TYPE).alias("orders", "orders-retry", "orders-dlt"), json));
        var shopTemplate = new KafkaTemplate<>(producers(SigningKey.generate(), json));
        var context = closing(new AnnotationConfigApplicationContext());
        context.registerBean(
                "kafkaListenerContainerFactory", ConcurrentKafkaListenerContainerFactory.class, () -> containers);
        context.registerBean("kafkaTemplate", KafkaTemplate.class, () -> shopTemplate);
        context.registerBean(ThreadPoolTaskScheduler.class);
        context.register(Shop.class);
        context.refresh();

        BlockingQueue<String> seen = context.getBean(Shop.class).seen;
        assertThat(List.of(seen.take(), seen.take(), seen.take(), seen.take(), seen.take()))
                .containsExactly(
                        "orders tea",
                        "orders broken",
                        "orders-retry broken",
                        "orders-retry broken",
                        "orders-dlt broken");
        assertThat(reasons()).containsExactly(Reason.UNSIGNED);
        var dead = readPlain("orders-dlt").get(0);
        assertThat(dead.value()).isEqualTo(foreign.value());
        assertThat(signatureOf(dead)).isEqualTo(signatureOf(readPlain("orders").get(2)));
    }

    @Test
    void springDoesNotLaunderAnUnsignedRecordThatAnOrdinaryConsumerRead() {
        String topic = topic(1);
        String deadLetters = topic(1);
        send(plainProducer(), topic, "unsigned");
        var template = new KafkaTemplate<>(producers(key, config()));
        new DeadLetterPublishingRecoverer(template, (record, e) -> new TopicPartition(deadLetters, 0))
                .accept(readPlain(topic).get(0), new IllegalStateException("cannot handle it"));

        assertThat(readVerified(verifying().alias(topic, deadLetters), deadLetters))
                .isEmpty();
        assertThat(reasons()).containsExactly(Reason.UNSIGNED);
    }

    /** Runs a container until its listener has got {@code last}, and returns all that it got. */
    private List<String> listenUntil(String last, String topic, ContainerProperties properties) throws Exception {
        BlockingQueue<String> seen = new LinkedBlockingQueue<>();
        properties.setGroupId(topic);
        properties.setPollTimeout(50);
        properties.setMessageListener((MessageListener<String, String>) record -> seen.add(record.value()));
        var container =
                new KafkaMessageListenerContainer<>(SpringTest.<String>consumers(verifying(), config()), properties);
        container.start();
        List<String> values = new ArrayList<>();
        try {
            while (!values.contains(last)) {
                values.add(seen.take());
            }
            long end = readPlain(topic).size();
            TopicPartition partition = new TopicPartition(topic, 0);
            var observer = closing(new KafkaConsumer<>(config("group.id", topic, "enable.auto.commit", false)));
            OffsetAndMetadata commit;
            do {
                Thread.sleep(20);
                commit = observer.committed(Set.of(partition)).get(partition);
            } while (commit == null || commit.offset() < end);
        } finally {
            container.stop();
        }
        return values;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aContainersCommitsPassRejectedRecordsAndCarryTheMemoryOfReplays(boolean transactional) throws Exception {
        String topic = topic(1);
        var properties = new ContainerProperties(topic);
        if (transactional) {
            var factory = this.<String>producers(key, config());
            factory.setTransactionIdPrefix(topic);
            properties.setKafkaAwareTransactionManager(new KafkaTransactionManager<>(factory));
        }
        var producer = producer(key);
        send(producer, topic, "first");
        assertThat(listenUntil("first", topic, properties)).containsExactly("first");

        forge(topic, 0, readPlain(topic).get(0));
        send(producer, topic, "second");
        send(plainProducer(), topic, "trailing");
        assertThat(listenUntil("second", topic, properties)).containsExactly("second");

        send(producer, topic, "third");
        assertThat(listenUntil("third", topic, properties)).containsExactly("third");
        assertThat(reasons()).containsExactly(Reason.REPLAY, Reason.UNSIGNED);
    }

    @Test
    void aRotationReachesCachedAndNewTransactionalProducers() {
        String topic = topic(1);
        var signing = SigningProducer.builder(SigningKey.generate());
        var factory = this.<String>producers(signing, config());
        factory.setTransactionIdPrefix(topic);
        var template = new KafkaTemplate<>(factory);
        var unused = template.executeInTransaction(each -> each.send(topic, "old"));
        signing.rotate(key);
        unused = template.executeInTransaction(each -> each.send(topic, "cached"));
        factory.reset();
        unused = template.executeInTransaction(each -> each.send(topic, "new"));

        var consumer = assigned(neverWaiting(verifying()).<String, String>build(config()), topic);
        assertThat(values(read(consumer, 2))).containsExactly("cached", "new");
        assertThat(reasons()).containsExactly(Reason.UNKNOWN_KEY);
    }

    @Test
    void aTemplatesTransactionIsSigned() {
        String topic = topic(1);
        var factory = this.<String>producers(key, config());
        factory.setTransactionIdPrefix(topic);
        var unused = new KafkaTemplate<>(factory).executeInTransaction(template -> template.send(topic, "paid"));

        assertThat(values(read(assigned(verifying().<String, String>build(config()), topic), 1)))
                .containsExactly("paid");
    }
}
