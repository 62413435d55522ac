package dev.sporf.cryptoserver.internal.server;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.Verifier;
import dev.sporf.cryptoserver.internal.backend.Backend;
import dev.sporf.cryptoserver.internal.backend.Dispatcher;
import dev.sporf.cryptoserver.internal.backend.FaultyBackend;
import dev.sporf.cryptoserver.internal.backend.FaultyBackend.Fault;
import dev.sporf.cryptoserver.internal.backend.HeldKey;
import dev.sporf.cryptoserver.internal.wire.LeavesReply;
import dev.sporf.cryptoserver.internal.wire.LeavesRequest;
import dev.sporf.internal.format.Head;
import dev.sporf.internal.format.MessageLeaves;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test starts with the only worker busy, so that requests wait together. */
class MergerTest {
    private static final byte[] SALT = new byte[16];
    private static final int ML_DSA_SIGNATURE_BYTES = 3309;

    private final FaultyBackend backend = new FaultyBackend("only");
    private Dispatcher dispatcher;
    private Merger merger;
    private HeldKey key;

    @BeforeEach
    void start(@TempDir Path dir) throws Exception {
        SigningKey.generate(dir.resolve("key"));
        List<Backend> backends = List.of(backend);
        key = HeldKey.fromFile(dir.resolve("key"), null, true, backends);
        Dispatcher.Settings settings = new Dispatcher.Settings(1, 1, Duration.ofHours(1));
        dispatcher = new Dispatcher(backends, List.of(key), settings, serving -> {});
        merger = new Merger(dispatcher);
        backend.fault = Fault.STALLS;
        var unused = submit("first", "orders", 1);
        backend.entered.acquire();
        backend.fault = Fault.NONE;
        backend.calls.set(0);
    }

    @AfterEach
    void stop() {
        dispatcher.close();
    }

    /** Each of a node's messages is its name. */
    private CompletableFuture<LeavesReply> submit(String node, String context, int count) {
        ByteString leaf = ByteString.copyFrom(MessageLeaves.hash(SALT, 0, node.getBytes(StandardCharsets.UTF_8)));
        return merger.submit(node, 1, key, context, nCopies(count, leaf));
    }

    private void verify(String node, String context, LeavesReply reply) throws Exception {
        Head head = new Head(
                Head.MERKLE,
                key.publicKey().id().toBytes(),
                context,
                reply.getTreeId().toByteArray(),
                reply.getSize(),
                reply.getRoot().toByteArray());
        int last = reply.getPathsCount() - 1;
        byte[] signature = head.signature(
                reply.getHeadSignature().toByteArray(),
                reply.getFirstIndex() + last,
                SALT,
                reply.getPaths(last).toByteArray());
        Verifier.of(KeyRing.of(key.publicKey()), context).verify(node.getBytes(StandardCharsets.UTF_8), signature);
    }

    @Test
    void waitingNodesShareOneSignatureForEachContext() throws Exception {
        var a = submit("a", "orders", 2);
        var b = submit("b", "refunds", 1);
        assertThatThrownBy(() -> submit("a", "orders", 100).join()).hasMessageContaining("overloaded");
        var c = submit("c", "orders", 3);
        backend.proceed.release();
        verify("a", "orders", a.join());
        verify("b", "refunds", b.join());
        verify("c", "orders", c.join());
        assertThat(List.of(a, b, c)).map(reply -> reply.join().getSize()).containsExactly(5, 1, 5);
        assertThat(backend.calls).hasValue(2);
    }

    @Test
    void aNodeThatHangsUpHarmsNoOther() throws Exception {
        submit("carrier", "orders", 1).cancel(true);
        var other = submit("other", "orders", 1);
        backend.proceed.release();
        verify("other", "orders", other.join());
    }

    @Test
    void aFullBatchLeavesTheRestForTheNext() throws Exception {
        var replies = IntStream.range(0, 65)
                .mapToObj(node -> submit("node" + node, "orders", 1024))
                .toList();
        backend.proceed.release();
        assertThat(replies.get(0).join().getSize()).isEqualTo(65_536);
        assertThat(replies.get(64).join().getSize()).isEqualTo(1024);
        verify("node63", "orders", replies.get(63).join());
    }

    @Test
    void aCallWithTheLongestPathsAndSignatureFitsTheBytesOfItsPlaces() {
        List<Integer> counts = List.of(1, 15, 16, 31, 1023, 1024);
        var replies = counts.stream()
                .map(count -> submit("node" + count, "orders", count))
                .toList();
        IntStream.range(0, 32)
                .forEach(node ->
                        assertThat(submit("filler" + node, "orders", 1024)).isNotDone());
        backend.proceed.release();
        for (var answer : replies) {
            LeavesReply reply = answer.join().toBuilder()
                    .setHeadSignature(ByteString.copyFrom(new byte[ML_DSA_SIGNATURE_BYTES]))
                    .build();
            assertThat(reply.getPaths(0).size()).isEqualTo(16 * 32);
            LeavesRequest request = LeavesRequest.newBuilder()
                    .setContext("c".repeat(255))
                    .addAllLeaves(nCopies(reply.getPathsCount(), reply.getRoot()))
                    .build();
            assertThat(OpenCalls.BYTES_PER_PLACE * Service.placesToMerge(request))
                    .isGreaterThan(request.getSerializedSize() + reply.getSerializedSize());
        }
    }

    @Test
    void aFailureAnswersEveryNode() {
        var replies = List.of(submit("a", "orders", 1), submit("b", "orders", 1), submit("c", "refunds", 1));
        backend.fault = Fault.THROWS;
        backend.proceed.release();
        replies.forEach(reply -> assertThatThrownBy(reply::join).hasMessageContaining("UNAVAILABLE"));
    }
}
