package dev.sporf.prover.internal.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.internal.rate.RateLimit;
import dev.sporf.prover.EndpointCall;
import dev.sporf.prover.RequestHead;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AdmissionTest {
    private static final Limits LIMITS = new Limits(8 << 20, 1_000_000);
    private static final int DOWNLOADS = (int) LIMITS.bytes(Limits.Share.DOWNLOADS);
    private static final EndpointReply SMALL = EndpointReply.binary(new byte[100]);

    private final Admission admission = new Admission(LIMITS);

    @Test
    void equalBodiesAreOneArrayAndCountOnce() {
        List<Admitted> readers =
                Stream.generate(() -> get(log(DOWNLOADS / 2))).limit(20).toList();
        assertThat(readers)
                .allSatisfy(reader -> assertThat(reader.reply().body())
                        .hasSize(DOWNLOADS / 2)
                        .isSameAs(readers.get(0).reply().body()));
        assertThat(status(get(log(DOWNLOADS / 2 - 1)))).isEqualTo(200);
    }

    @Test
    void oneBodyOfEachKindMayExceedTheShare() {
        Admitted first = get(log(2 * DOWNLOADS));
        Admitted second = get(log(2 * DOWNLOADS));
        assertThat(status(second)).isEqualTo(200);
        assertThat(status(get(log(2 * DOWNLOADS + 1).with("Content-Encoding", "gzip"))))
                .isEqualTo(200);
        assertThat(status(get(SMALL))).isEqualTo(200);

        first.release().run();
        assertThat(get(log(3 * DOWNLOADS)).reply()).isSameAs(EndpointReply.BUSY);
        second.release().run();
        assertThat(status(get(log(3 * DOWNLOADS)))).isEqualTo(200);
    }

    @Test
    void oneAddressThatReadsSlowlyKeepsNoOtherOut() {
        List<Admitted> slow = IntStream.range(0, 100)
                .mapToObj(i -> get(log(2 * DOWNLOADS), "192.0.2.1"))
                .toList();
        assertThat(slow).filteredOn(each -> status(each) == 200).hasSize(LIMITS.openRequests() / 4 * 7 / 8);

        assertThat(status(get(log(2 * DOWNLOADS + 1), "192.0.2.2"))).isEqualTo(200);
        assertThat(status(get(log(2 * DOWNLOADS + 2), "192.0.2.3"))).isEqualTo(503);
        assertThat(IntStream.range(0, 100).filter(i -> status(get(log(2 * DOWNLOADS), "198.51.100." + i)) == 200))
                .hasSize(LIMITS.openRequests() / 4 / 8 - 1);
    }

    @Test
    void waitingCallsAreCountedAndKeepNoReadyAnswerOut() {
        for (int round = 0; round < 2; round++) {
            CompletableFuture<EndpointReply> quote = new CompletableFuture<>();
            List<CompletableFuture<Admitted>> waiting = Stream.generate(
                            () -> admission.answer(call("proof/x", 0, ""), unused -> quote))
                    .limit(2L * LIMITS.openRequests())
                    .toList();
            assertThat(waiting.stream().filter(each -> !each.isDone())).hasSize(LIMITS.openRequests());
            assertThat(admission.mayLinger()).isFalse();
            assertThat(status(get(SMALL))).isEqualTo(200);

            quote.complete(SMALL);
            waiting.forEach(each -> each.join().release().run());
            assertThat(admission.mayLinger()).isTrue();
        }
    }

    @Test
    void aPostIsChargedBeforeAnyWorkIsDoneForIt() {
        List<EndpointCall> begun = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            CompletableFuture<Admitted> reply = admission.answer(call("proofs", 60_000, ""), call -> {
                begun.add(call);
                return new CompletableFuture<>();
            });
            assertThat(reply.isDone()).isEqualTo(i >= 2);
        }
        assertThat(begun).hasSize(2);
    }

    @Test
    void anAddressPastItsRateIsRefusedAllButHealth() {
        Admission strict = new Admission(new Limits(LIMITS.memoryBytes(), 1));
        List<Integer> statuses = Stream.concat(Stream.generate(() -> "policy").limit(500), Stream.of("health"))
                .map(name -> strict.answer(call(name, 0, "192.0.2.1"), unused -> Routes.now(SMALL)))
                .map(reply -> status(reply.join()))
                .toList();
        assertThat(statuses).startsWith(200, 200).contains(429).endsWith(200);
    }

    @Test
    void theRateIsForEachAddressAndComesBackWithTime() {
        AtomicLong nanos = new AtomicLong(Long.MAX_VALUE - 5);
        RateLimit limit = new RateLimit(100, nanos::get);
        assertThat(IntStream.range(0, 1000).filter(i -> limit.allows("192.0.2.1")))
                .hasSize(200);
        // A few may share the first one's slot.
        assertThat(IntStream.range(0, 100).filter(i -> limit.allows("198.51.100." + i)))
                .hasSizeGreaterThan(90);
        nanos.addAndGet(3_000_000_000L);
        assertThat(IntStream.range(0, 1000).filter(i -> limit.allows("192.0.2.1")))
                .hasSize(200);
    }

    private Admitted get(EndpointReply reply) {
        return get(reply, "");
    }

    private Admitted get(EndpointReply reply, String client) {
        return admission
                .answer(call("log", 0, client), unused -> Routes.now(reply))
                .join();
    }

    private static EndpointReply log(int length) {
        return EndpointReply.binary(new byte[length]);
    }

    private static int status(Admitted admitted) {
        return admitted.reply().status();
    }

    private static EndpointCall call(String name, int bodyLength, String client) {
        String method = bodyLength == 0 ? "GET" : "POST";
        RequestHead head = new RequestHead(method, "http", "localhost", Routes.BASE + name, null, header -> null);
        return new EndpointCall(head, new byte[bodyLength], client);
    }
}
