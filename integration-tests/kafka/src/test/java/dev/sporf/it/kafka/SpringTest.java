package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.SigningKey;
import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.SigningProducer;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.kafka.annotation.BackOff;
import org.springframework.kafka.annotation.DltHandler;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.support.serializer.JacksonJsonDeserializer;
import org.springframework.kafka.support.serializer.JacksonJsonSerializer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

public class SpringTest extends BrokerTest {
    private static final String TYPE = "__TypeId__";

    public record Order(String item) {}

    /** Cannot handle a "broken" order, which therefore goes through the retry topic to the dead-letter one. */
    @EnableKafka
    public static class Shop {
        final BlockingQueue<String> seen = new LinkedBlockingQueue<>();

        @RetryableTopic(attempts = "2", backOff = @BackOff(delay = 1), autoCreateTopics = "false")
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
        SigningProducer.Builder signing = SigningProducer.builder(signer).coverHeaders(TYPE);
        var factory = new DefaultKafkaProducerFactory<String, V>(settings) {
            @Override
            protected Producer<String, V> createRawProducer(Map<String, Object> config) {
                return signing.build(config, getKeySerializer(), getValueSerializer());
            }
        };
        closing(factory::destroy);
        return factory;
    }

    private static ConsumerFactory<String, Order> consumers(
            VerifyingConsumer.Builder verifying, Map<String, Object> settings) {
        return new DefaultKafkaConsumerFactory<>(settings) {
            @Override
            protected Consumer<String, Order> createRawConsumer(Map<String, Object> config) {
                return verifying.build(config, getKeyDeserializer(), getValueDeserializer());
            }
        };
    }

    @Test
    void aListenerGetsOnlyVerifiedRecordsAndRetriesKeepTheirSignature() throws Exception {
        List.of("orders", "orders-retry", "orders-dlt").forEach(topic -> broker.createTopic(topic, 1, Map.of()));
        Map<String, Object> json = config(
                "value.serializer", JacksonJsonSerializer.class,
                "value.deserializer", JacksonJsonDeserializer.class,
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
        assertThat(List.of(seen.take(), seen.take(), seen.take(), seen.take()))
                .containsExactly("orders tea", "orders broken", "orders-retry broken", "orders-dlt broken");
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
