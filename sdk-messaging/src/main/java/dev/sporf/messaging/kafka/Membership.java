package dev.sporf.messaging.kafka;

import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A {@link VerifyingConsumer}'s group metadata, through which a producer that commits for it finds its histories. */
final class Membership extends ConsumerGroupMetadata {
    private final Histories histories;

    @SuppressWarnings("removal") // Kafka 5 makes the class an interface.
    Membership(ConsumerGroupMetadata group, Histories histories) {
        super(group.groupId(), group.generationId(), group.memberId(), group.groupInstanceId());
        this.histories = histories;
    }

    static Map<TopicPartition, OffsetAndMetadata> attach(
            Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        return group instanceof Membership member ? member.histories.attach(offsets) : offsets;
    }
}
