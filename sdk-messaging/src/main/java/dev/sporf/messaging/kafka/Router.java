package dev.sporf.messaging.kafka;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a record goes, on the thread that sends it. A missing topic or partition thus holds
 * up only its own senders, and a partitioner sees the objects before the caller can change them.
 * Thread-safe.
 */
final class Router {
    private static final int MAX_CACHED_TOPICS = 4096;

    private final Producer<byte[], byte[]> producer;
    private final @Nullable Partitioner partitioner;
    private final boolean ignoreKeys;
    private final List<String> coveredHeaders;
    private final Map<String, Topic> topics = new ConcurrentHashMap<>();

    Router(
            Producer<byte[], byte[]> producer,
            @Nullable Partitioner partitioner,
            boolean ignoreKeys,
            List<String> covered) {
        this.producer = producer;
        this.partitioner = partitioner;
        this.ignoreKeys = ignoreKeys;
        this.coveredHeaders = covered;
    }

    /** Waits for metadata, up to {@code max.block.ms}. */
    @SuppressWarnings("ReferenceEquality") // The producer returns one list until its metadata changes.
    Topic topic(String name) {
        List<PartitionInfo> partitions = producer.partitionsFor(name);
        Topic topic = topics.get(name);
        if (topic == null || topic.partitions != partitions) {
            if (topics.size() >= MAX_CACHED_TOPICS) {
                topics.clear();
            }
            topic = new Topic(name, partitions);
            topics.put(name, topic);
        }
        return topic;
    }

    /** A topic at one version of its metadata. */
    final class Topic {
        final Coverage coverage;
        private final List<PartitionInfo> partitions;
        private final List<String> channels;
        private final Cluster cluster;

        private Topic(String name, List<PartitionInfo> partitions) {
            this.partitions = partitions;
            coverage = new Coverage(name, coveredHeaders);
            channels = IntStream.range(0, partitions.size())
                    .mapToObj(partition -> name + "/" + partition)
                    .toList();
            List<Node> nodes = partitions.stream()
                    .flatMap(partition -> Arrays.stream(partition.replicas()))
                    .distinct()
                    .toList();
            cluster = partitioner == null ? Cluster.empty() : new Cluster(null, nodes, partitions, Set.of(), Set.of());
        }

        /** The application's choice of partition, or null to leave it to Kafka. Waits for one that is not known. */
        @Nullable
        Integer partition(ProducerRecord<?, ?> record, Serialized bytes) {
            Integer partition = choice(record, bytes);
            if (partition != null && partition >= partitions.size()) {
                PartitionProbe.await(producer, record.topic(), partition);
            }
            return partition;
        }

        private @Nullable Integer choice(ProducerRecord<?, ?> record, Serialized bytes) {
            if (record.partition() != null || partitioner == null) {
                return record.partition();
            }
            int partition = partitioner.partition(
                    record.topic(), record.key(), bytes.key(), record.value(), bytes.value(), cluster);
            if (partition < 0) {
                throw new IllegalArgumentException("the partitioner chose partition " + partition);
            }
            return partition;
        }

        /**
         * What to splice to: the partition, because a consumer gets all of one or none of it. For a
         * keyed record this foresees Kafka's choice; a wrong guess would cost only public-key operations.
         */
        String channel(@Nullable Integer partition, byte @Nullable [] key) {
            if (partition != null && partition < channels.size()) {
                return channels.get(partition);
            }
            if (key == null || ignoreKeys || channels.isEmpty()) {
                return coverage.topic;
            }
            return channels.get(Utils.toPositive(Utils.murmur2(key)) % channels.size());
        }
    }
}
