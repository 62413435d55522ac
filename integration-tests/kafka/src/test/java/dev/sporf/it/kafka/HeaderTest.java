package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.SigningProducer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.Test;

/** A delivered record shows what was signed. */
class HeaderTest extends BrokerTest {
    private final String topic = topic(1);
    private final String copies = topic(1);

    private ConsumerRecord<String, String> signed(SigningProducer.Builder builder, Header... headers) {
        try (Producer<String, String> producer = builder.build(config())) {
            submit(producer, new ProducerRecord<>(topic, null, 1234L, "k", "v", List.of(headers)));
        }
        return readPlain(topic).get(0);
    }

    private ConsumerRecord<String, String> signed(Header... headers) {
        return signed(SigningProducer.builder(key), headers);
    }

    @Test
    void everyHeaderIsCoveredWithNoSetting() {
        var record = signed(header("tenant", "a"), header("größe", null), header("tenant", "b"));
        record.headers().remove("tenant").add(header("tenant", "evil")).add(header("tenant", "b"));
        forge(topic, 0, record);
        record.headers().remove("tenant");
        forge(topic, 0, record);

        assertThat(readVerified(verifying(), topic))
                .extracting(BrokerTest::headersOf)
                .containsExactly(List.of("tenant=a", "größe=null", "tenant=b"));
        assertThat(reasons()).containsExactly(Reason.BAD_SIGNATURE, Reason.BAD_SIGNATURE);
    }

    @Test
    void whatWasAddedIsAbsentButForTracingRetriesAndNamesThatAreLetThrough() {
        var record = signed(header("traceparent", "first"), header("tenant", "a"));
        record.headers().remove("traceparent");
        List.of("traceparent", "tenant", "role", "hop", "retry_topic-attempts")
                .forEach(name -> record.headers().add(header(name, "added")));
        forge(copies, 0, record);

        assertThat(headersOf(
                        readVerified(verifying().mirror(topic, copies), copies).get(0)))
                .containsExactly("tenant=a", "traceparent=added");
        var lenient = verifying().alias(topic, copies).allowUnverifiedHeaders("hop", "tenant");
        assertThat(headersOf(readVerified(lenient, copies).get(0)))
                .containsExactly("tenant=a", "traceparent=added", "hop=added", "retry_topic-attempts=added");
    }

    @Test
    void aTracingHeaderCanBeCoveredAndRequired() {
        signed(SigningProducer.builder(key).coverHeaders("baggage"), header("baggage", "covered"));
        signed(header("baggage", "not covered"));
        signed();

        assertThat(readVerified(verifying().requireHeaders("baggage"), topic))
                .extracting(BrokerTest::headersOf)
                .containsExactly(List.of("baggage=covered"), List.of());
        assertThat(reasons()).containsExactly(Reason.HEADER_NOT_COVERED);
    }

    @Test
    void theTimestampIsTheProducersUnlessTheBrokerSetsIt() {
        var record = signed();
        String stamped = newName();
        broker.createTopic(stamped, 1, Map.of("message.timestamp.type", "LogAppendTime"));
        forge(copies, 0, record);
        forge(stamped, 0, record);
        var builder = verifying().alias(topic, copies, stamped);

        assertThat(readPlain(copies).get(0).timestamp()).isGreaterThan(1234);
        assertThat(readVerified(builder, copies).get(0).timestamp()).isEqualTo(1234);
        assertThat(readVerified(builder, stamped).get(0).timestamp())
                .isEqualTo(readPlain(stamped).get(0).timestamp());
    }
}
