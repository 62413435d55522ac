package dev.sporf.messaging.kafka;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metrics.KafkaMetric;

/** The methods of a consumer that neither see a record nor move a partition, passed on unchanged. */
abstract class ForwardingConsumer<K, V> extends VerifyingConsumer<K, V> {
    abstract Consumer<?, ?> delegate();

    @Override
    public Set<TopicPartition> assignment() {
        return delegate().assignment();
    }

    @Override
    public Set<String> subscription() {
        return delegate().subscription();
    }

    @Override
    public void registerMetricForSubscription(KafkaMetric metric) {
        delegate().registerMetricForSubscription(metric);
    }

    @Override
    public void unregisterMetricFromSubscription(KafkaMetric metric) {
        delegate().unregisterMetricFromSubscription(metric);
    }

    @Override
    public long position(TopicPartition partition) {
        return delegate().position(partition);
    }

    @Override
    public long position(TopicPartition partition, Duration timeout) {
        return delegate().position(partition, timeout);
    }

    @Override
    public Uuid clientInstanceId(Duration timeout) {
        return delegate().clientInstanceId(timeout);
    }

    @Override
    public List<PartitionInfo> partitionsFor(String topic) {
        return delegate().partitionsFor(topic);
    }

    @Override
    public List<PartitionInfo> partitionsFor(String topic, Duration timeout) {
        return delegate().partitionsFor(topic, timeout);
    }

    @Override
    public Map<String, List<PartitionInfo>> listTopics() {
        return delegate().listTopics();
    }

    @Override
    public Map<String, List<PartitionInfo>> listTopics(Duration timeout) {
        return delegate().listTopics(timeout);
    }

    @Override
    public Map<TopicPartition, OffsetAndTimestamp> offsetsForTimes(Map<TopicPartition, Long> times) {
        return delegate().offsetsForTimes(times);
    }

    @Override
    public Map<TopicPartition, OffsetAndTimestamp> offsetsForTimes(Map<TopicPartition, Long> times, Duration timeout) {
        return delegate().offsetsForTimes(times, timeout);
    }

    @Override
    public Map<TopicPartition, Long> beginningOffsets(Collection<TopicPartition> partitions) {
        return delegate().beginningOffsets(partitions);
    }

    @Override
    public Map<TopicPartition, Long> beginningOffsets(Collection<TopicPartition> partitions, Duration timeout) {
        return delegate().beginningOffsets(partitions, timeout);
    }

    @Override
    public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions) {
        return delegate().endOffsets(partitions);
    }

    @Override
    public Map<TopicPartition, Long> endOffsets(Collection<TopicPartition> partitions, Duration timeout) {
        return delegate().endOffsets(partitions, timeout);
    }

    @Override
    public OptionalLong currentLag(TopicPartition partition) {
        return delegate().currentLag(partition);
    }

    @Override
    public void enforceRebalance() {
        delegate().enforceRebalance();
    }

    @Override
    public void enforceRebalance(String reason) {
        delegate().enforceRebalance(reason);
    }
}
