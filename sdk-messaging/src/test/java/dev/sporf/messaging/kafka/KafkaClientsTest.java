package dev.sporf.messaging.kafka;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaClientsTest {
    @ParameterizedTest
    @ValueSource(strings = {"0.11.0.3", "2.8.2", "3.0.0", "3.8.1"})
    void anOldClientIsRefusedByName(String version) {
        assertThatIllegalStateException()
                .isThrownBy(() -> KafkaClients.check(version))
                .withMessage("Sporf needs kafka-clients 3.9 or later, and found " + version);
    }

    @ParameterizedTest
    @ValueSource(strings = {"3.9.0", "4.0.0", "10.1.0", "7.9.1-ccs", ""})
    void aNewOrUnknownOneIsNot(String version) {
        assertThatCode(() -> KafkaClients.check(version)).doesNotThrowAnyException();
    }
}
