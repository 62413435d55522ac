package dev.sporf.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.KeyRingFile;
import dev.sporf.SigningKey;
import dev.sporf.cli.Shell;
import dev.sporf.messaging.kafka.RejectionHandler;
import dev.sporf.messaging.kafka.SigningProducer;
import dev.sporf.messaging.kafka.SporfKafka;
import dev.sporf.messaging.kafka.TopicResigner;
import dev.sporf.messaging.kafka.VerifyingConsumer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code sporf kafka resign}, on a topic that the test's key wrote. */
class ResignTest extends ConfiguredTest {
    private String topic;

    @BeforeEach
    void createTopic() {
        topic = newName();
        broker.createTopic(
                topic,
                2,
                Map.of("cleanup.policy", "compact", "retention.ms", "1000", "segment.ms", "" + Long.MAX_VALUE));
    }

    /** The timestamp is so old that retention would delete the record at once. */
    private void put(Producer<String, String> producer, String name, String value) {
        submit(
                producer,
                new ProducerRecord<>(topic, 0, 42L, name, value, List.of(header("h", "1"), header("b3", "2"))));
        producer.flush();
    }

    private List<ConsumerRecord<String, String>> readAll() {
        var config = config("sporf.kafka.key-ring", ring, "sporf.kafka.require-headers", "b3");
        return readToEnd(assigned(SporfKafka.<String, String>consumer(config), topic));
    }

    private Producer<String, String> tracing(SigningKey signer) {
        return closing(SigningProducer.builder(signer).coverHeaders("b3").build(config()));
    }

    private Config settings() throws Exception {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return closing(Admin.create(config()))
                .describeConfigs(List.of(resource))
                .all()
                .get()
                .get(resource);
    }

    @Test
    void recordsAndThePolicyAreAsTheyWereButForTheKey() throws Exception {
        var producer = tracing(key);
        put(producer, "a", "1");
        put(producer, "b", "2");
        put(producer, "c", null);
        var before = settings().get("cleanup.policy");
        Path checkpoint = dir.resolve("checkpoint");
        assertThat(findings(topic, "--key", keyFile, "--save-checkpoint", checkpoint))
                .isEmpty();

        assertThat(resign(topic).out()).contains("signed again: 3; dropped: 0");
        revoke(key);
        assertThat(readAll())
                .allSatisfy(record -> {
                    assertThat(VerifyingConsumer.author(record)).contains(service.verifyingKey());
                    assertThat(headersOf(record)).containsExactly("h=1", "b3=2");
                    assertThat(record.timestamp()).isEqualTo(42);
                })
                .map(record -> record.key() + "=" + record.value())
                .containsExactly("a=1", "b=2", "c=null");
        assertThat(findings(topic, "--key", keyFile, "--checkpoint", checkpoint))
                .containsExactlyInAnyOrder("EXPIRED 0:0-2 3", "UNCHECKED 0:0-2 0");
        await(() -> settings().get("cleanup.policy").equals(before));
        assertThat(settings().get("retention.ms").value()).isEqualTo("-1");
    }

    @Test
    void nothingThatFailsToVerifyIsSigned() throws Exception {
        SigningKey other = SigningKey.generate();
        trust(other, "revoked", "*");
        var producer = tracing(key);
        put(producer, "a", "genuine");
        put(plainProducer(), "b", "unsigned");
        forge(topic, 0, readPlain(topic).get(0));
        put(tracing(SigningKey.generate()), "c", "stranger");
        put(tracing(other), "d", "another revoked key");
        put(producer, "e", "thief");
        revoke(key);
        Object id = key.verifyingKey().id();

        assertThat(resign(topic).out()).contains("offset 0: REVOKED_KEY");
        Shell refused = resign(topic, "--accept-revoked", id, "--below", "0=5");
        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.out())
                .hasLineCount(5)
                .contains("1: UNSIGNED", "2: REPLAY", "3: UNKNOWN_KEY", "4: REVOKED_KEY", "5: REVOKED_KEY");
        assertThat(resign(topic, "--accept-revoked", id, "--drop-rejected", 6).err())
                .contains("below which offsets", "0=6,1=0");
        assertThat(resign(topic, "--accept-revoked", id, "--below", "0=50", "--drop-rejected", 5)
                        .err())
                .contains("partition 0 ends at offset 6, so it never ended at 50");
        assertThat(resign(topic, "--accept-revoked", id, "--below", "2=0").err())
                .contains("has no partition 2");
        assertThat(resign(topic, "--drop-rejected", 5).err()).contains("is unchanged, since 6 of its records");
        assertThat(readPlain(topic)).hasSize(6);

        assertThat(resign(topic, "--accept-revoked", id, "--below", "0=5", "--drop-rejected", 5)
                        .out())
                .contains("signed again: 1; dropped: 5");
        assertThat(values(readPlain(topic))).containsExactly("genuine");
        assertThat(values(readAll())).containsExactly("genuine");
    }

    @Test
    void aRecordThatIsWrittenMeanwhileIsNotHiddenByAnOlderValue() throws Exception {
        var producer = tracing(key);
        put(producer, "a", "old");
        put(plainProducer(), "b", "unsigned");
        var resigner = TopicResigner.of(topic, KeyRingFile.load(ring), service).dropRejected(1);
        assertThatThrownBy(() -> resigner.run(config(), rejection -> put(producer, "a", "new")))
                .hasMessageContaining("something is writing");
        assertThat(values(readAll())).containsExactly("old", "new");
    }

    @Test
    void aRecordThatWasNamedAsRejectedIsNotSignedThoughItVerifiesLater() throws Exception {
        SigningKey late = SigningKey.generate();
        put(tracing(key), "a", "genuine");
        put(tracing(late), "a", "dropped");
        KeyRingFile keys = KeyRingFile.load(ring);
        RejectionHandler trusting = rejection -> assertThatCode(() -> {
                    trust(late, "active", "*");
                    await(() -> keys.maySign(late.verifyingKey(), topic));
                })
                .doesNotThrowAnyException();

        assertThat(TopicResigner.of(topic, keys, service).dropRejected(1).run(config(), trusting))
                .isEqualTo(new TopicResigner.Result(true, 1, 1));
        assertThat(values(readAll())).containsExactly("genuine");
    }

    @Test
    void aRunThatWasKilledWhileItCopiedCanBeRepeatedAtOnce() {
        put(tracing(key), "a", "old");
        put(tracing(key), "a", "new");
        var killed = producer(service, "transactional.id", "sporf-resign-" + topic);
        killed.initTransactions();
        killed.beginTransaction();
        put(killed, "a", "old");

        assertThat(resign(topic).out()).contains("signed again: 2; dropped: 0");
        assertThat(values(readAll())).containsExactly("old", "new");
    }

    @Test
    void itRefusesWhatWouldDoHarm() throws Exception {
        assertThat(resign(topic(1)).err()).contains("is not compacted");
        assertThat(resign(topic, "--accept-revoked", "nobody").err()).contains("has no key nobody");
        assertThat(resign(topic, "--below", "0=1").err()).contains("needs --accept-revoked");
        revoke(service);
        Shell untrusted = resign(topic);
        assertThat(untrusted.err()).contains("does not trust the new key");
        assertThat(untrusted.status()).isEqualTo(2);
    }
}
