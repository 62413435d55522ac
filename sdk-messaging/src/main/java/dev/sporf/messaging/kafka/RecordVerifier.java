package dev.sporf.messaging.kafka;

import dev.sporf.KeyRing;
import dev.sporf.Verification;
import dev.sporf.VerificationException;
import dev.sporf.VerifyQueue;
import dev.sporf.VerifyingKey;
import dev.sporf.messaging.kafka.Rejection.Reason;
import dev.sporf.messaging.kafka.Rejection.Refusal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.BiPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Judges records by the steps of docs/formats/kafka.md, on the caller's thread. Not thread-safe. */
final class RecordVerifier {
    private final VerifyQueue queue;
    private final TopicTrust trust;
    private final BiPredicate<String, String> aliases;
    private final List<String> requiredHeaders;

    /** The previous record's, which is nearly always the next one's too. */
    private @Nullable Coverage recent;

    /** A record's author, or why it has none. */
    interface Verdict {
        VerifyingKey author() throws Refusal;
    }

    RecordVerifier(KeyRing keys, TopicTrust trust, BiPredicate<String, String> aliases, List<String> requiredHeaders) {
        this.queue = VerifyQueue.builder(keys, Coverage.CONTEXT).lazy().manual().build();
        this.trust = trust;
        this.aliases = aliases;
        this.requiredHeaders = requiredHeaders;
    }

    /** Takes a whole poll at once, so that the newest head of each chain vouches for the rest. */
    List<Verdict> verify(Iterable<ConsumerRecord<ByteBuffer, ByteBuffer>> records) {
        List<Verdict> verdicts = new ArrayList<>();
        for (ConsumerRecord<ByteBuffer, ByteBuffer> record : records) {
            verdicts.add(submit(record));
        }
        queue.forceAll().join();
        return verdicts;
    }

    VerifyQueue.Stats stats() {
        return queue.stats();
    }

    private Verdict submit(ConsumerRecord<ByteBuffer, ByteBuffer> record) {
        try {
            Header[] headers = record.headers().toArray();
            byte[] header = signatureHeader(headers);
            Coverage coverage = recent != null && recent.starts(header) ? recent : Coverage.parse(header);
            recent = coverage;
            Verification verification =
                    queue.submit(coverage.message(record.key(), record.value(), headers), coverage.signature(header));
            return () -> authorize(signer(verification), coverage, record.topic());
        } catch (Refusal refusal) {
            return () -> {
                throw refusal;
            };
        }
    }

    private static byte[] signatureHeader(Header[] headers) throws Refusal {
        Header found = null;
        for (Header header : headers) {
            if (header.key().equals(Coverage.HEADER)) {
                if (found != null) {
                    throw new Refusal(Reason.MALFORMED, "the record has more than one signature header");
                }
                found = header;
            }
        }
        byte[] value = found == null ? null : found.value();
        if (value == null || value.length == 0) {
            throw new Refusal(Reason.UNSIGNED, "the record has no signature");
        }
        return value;
    }

    private static VerifyingKey signer(Verification verification) throws Refusal {
        try {
            return verification.result().join();
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof VerificationException failure)) {
                throw e;
            }
            Reason reason = switch (failure.reason()) {
                case MALFORMED -> Reason.MALFORMED;
                case UNSUPPORTED_VERSION -> Reason.UNSUPPORTED_VERSION;
                case UNKNOWN_KEY -> Reason.UNKNOWN_KEY;
                case REVOKED_KEY -> Reason.REVOKED_KEY;
                case KEY_RING_FAILED -> Reason.KEY_RING_FAILED;
                default -> Reason.BAD_SIGNATURE;
            };
            throw new Refusal(reason, failure.getMessage(), failure.getCause());
        }
    }

    /** These checks follow the signature's, so the application's rules only ever see what the key did sign. */
    private VerifyingKey authorize(VerifyingKey signer, Coverage coverage, String topic) throws Refusal {
        if (!coverage.topic.equals(topic) && !aliases.test(topic, coverage.topic)) {
            throw new Refusal(Reason.WRONG_TOPIC, "the record was signed for topic " + coverage.topic);
        }
        if (!isTrusted(signer, coverage.topic)) {
            throw new Refusal(
                    Reason.KEY_NOT_TRUSTED_FOR_TOPIC,
                    "key " + signer.id() + " is not trusted for topic " + coverage.topic);
        }
        for (String name : requiredHeaders) {
            if (!coverage.names.contains(name)) {
                throw new Refusal(Reason.HEADER_NOT_COVERED, "the signature does not cover the header " + name);
            }
        }
        return signer;
    }

    private boolean isTrusted(VerifyingKey signer, String topic) throws Refusal {
        try {
            return trust.maySign(signer, topic);
        } catch (RuntimeException e) {
            throw new Refusal(Reason.KEY_RING_FAILED, "the topic trust failed for key " + signer.id() + ": " + e, e);
        }
    }
}
