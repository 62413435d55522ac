package dev.sporf.messaging.kafka;

import dev.sporf.VerifyingKey;
import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.Rejection.Refusal;
import dev.sporf.messaging.kafka.Verified.Place;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer asks of a record whose signature is good. These checks follow the signature's, so
 * the application's own rules only ever see what a key did sign.
 *
 * @param aliases given the topic that a record is in, and then the one it was signed for
 * @param mirrors likewise
 */
record Rules(
        TopicTrust trust,
        BiPredicate<String, String> aliases,
        BiPredicate<String, String> mirrors,
        Set<String> requiredHeaders,
        Set<String> allowedHeaders,
        boolean requireVersion2) {

    Verified apply(
            ConsumerRecord<?, ?> record,
            VerifyingKey signer,
            Coverage coverage,
            @Nullable Stamp stamp,
            Header[] covered)
            throws Refusal {
        Place place = place(record.topic(), coverage.topic);
        if (!isTrusted(signer, coverage.topic)) {
            throw new Refusal(
                    Reason.KEY_NOT_TRUSTED_FOR_TOPIC,
                    "key " + signer.id() + " is not trusted for topic " + coverage.topic);
        }
        if (stamp == null && requireVersion2) {
            throw new Refusal(
                    Reason.HEADER_NOT_COVERED, "the signature has version 1, which does not cover every header");
        }
        for (String name : requiredHeaders) {
            if (!coverage.lists(name) && (stamp == null || record.headers().lastHeader(name) != null)) {
                throw new Refusal(Reason.HEADER_NOT_COVERED, "the signature does not cover the header " + name);
            }
        }
        if (stamp != null && place != Place.ALIAS && stamp.partition() != record.partition()) {
            throw new Refusal(Reason.REPLAY, "the record was signed for partition " + stamp.partition());
        }
        return new Verified(
                signer, coverage, stamp, place, shown(record.headers().toArray(), coverage, covered, place));
    }

    private Place place(String topic, String signedTopic) throws Refusal {
        if (mirrors.test(topic, signedTopic)) {
            return Place.MIRROR;
        }
        if (topic.equals(signedTopic)) {
            return Place.ORIGINAL;
        }
        if (aliases.test(topic, signedTopic)) {
            return Place.ALIAS;
        }
        throw new Refusal(Reason.WRONG_TOPIC, "the record was signed for topic " + signedTopic);
    }

    private boolean isTrusted(VerifyingKey signer, String topic) throws Refusal {
        try {
            return trust.maySign(signer, topic);
        } catch (RuntimeException e) {
            throw new Refusal(Reason.KEY_RING_FAILED, "the topic trust failed for key " + signer.id() + ": " + e, e);
        }
    }

    /** A header that was added under a covered name is never shown, since {@code lastHeader} would prefer it. */
    private Header[] shown(Header[] all, Coverage coverage, Header[] covered, Place place) {
        if (coverage.isVersion1()) {
            return Arrays.stream(all)
                    .filter(header -> !header.key().equals(Coverage.HEADER))
                    .toArray(Header[]::new);
        }
        if (all.length == covered.length + 1) {
            return covered;
        }
        List<Header> shown = new ArrayList<>(Arrays.asList(covered));
        for (Header header : all) {
            String name = header.key();
            if (!coverage.lists(name) && isLetThrough(name, place)) {
                shown.add(new UncoveredHeader(name, header.value()));
            }
        }
        return shown.toArray(Header[]::new);
    }

    private boolean isLetThrough(String name, Place place) {
        return allowedHeaders.contains(name)
                || HeaderNames.isTracing(name)
                || (place == Place.ALIAS && HeaderNames.isRetry(name));
    }
}
