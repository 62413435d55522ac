package dev.sporf.messaging.kafka;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.metrics.KafkaMetric;

/** The methods of a consumer that never see a record's content, passed on unchanged. */
abstract class ForwardingConsumer<K, V> implements Consumer<K, V> {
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
    public void subscribe(Collection<String> topics) {
        delegate().subscribe(topics);
    }

    @Override
    public void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
        delegate().subscribe(topics, listener);
    }

    @Override
    public void subscribe(Pattern pattern) {
        delegate().subscribe(pattern);
    }

    @Override
    public void subscribe(Pattern pattern, ConsumerRebalanceListener listener) {
        delegate().subscribe(pattern, listener);
    }

    @Override
    public void subscribe(SubscriptionPattern pattern) {
        delegate().subscribe(pattern);
    }

    @Override
    public void subscribe(SubscriptionPattern pattern, ConsumerRebalanceListener listener) {
        delegate().subscribe(pattern, listener);
    }

    @Override
    public void assign(Collection<TopicPartition> partitions) {
        delegate().assign(partitions);
    }

    @Override
    public void unsubscribe() {
        delegate().unsubscribe();
    }

    @Override
    public void commitSync() {
        delegate().commitSync();
    }

    @Override
    public void commitSync(Duration timeout) {
        delegate().commitSync(timeout);
    }

    @Override
    public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets) {
        delegate().commitSync(offsets);
    }

    @Override
    public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout) {
        delegate().commitSync(offsets, timeout);
    }

    @Override
    public void commitAsync() {
        delegate().commitAsync();
    }

    @Override
    public void commitAsync(OffsetCommitCallback callback) {
        delegate().commitAsync(callback);
    }

    @Override
    public void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, OffsetCommitCallback callback) {
        delegate().commitAsync(offsets, callback);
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
    public void seek(TopicPartition partition, long offset) {
        delegate().seek(partition, offset);
    }

    @Override
    public void seek(TopicPartition partition, OffsetAndMetadata offset) {
        delegate().seek(partition, offset);
    }

    @Override
    public void seekToBeginning(Collection<TopicPartition> partitions) {
        delegate().seekToBeginning(partitions);
    }

    @Override
    public void seekToEnd(Collection<TopicPartition> partitions) {
        delegate().seekToEnd(partitions);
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
    public Map<TopicPartition, OffsetAndMetadata> committed(Set<TopicPartition> partitions) {
        return delegate().committed(partitions);
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> committed(Set<TopicPartition> partitions, Duration timeout) {
        return delegate().committed(partitions, timeout);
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
    public Set<TopicPartition> paused() {
        return delegate().paused();
    }

    @Override
    public void pause(Collection<TopicPartition> partitions) {
        delegate().pause(partitions);
    }

    @Override
    public void resume(Collection<TopicPartition> partitions) {
        delegate().resume(partitions);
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
    public ConsumerGroupMetadata groupMetadata() {
        return delegate().groupMetadata();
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
