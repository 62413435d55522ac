package dev.sporf.cryptoserver;

import static dev.sporf.cryptoserver.CryptoserverException.Reason.OVERLOADED;
import static dev.sporf.cryptoserver.CryptoserverException.Reason.UNAVAILABLE;
import static dev.sporf.cryptoserver.Folder.assertFails;
import static java.math.BigInteger.TEN;
import static java.math.BigInteger.TWO;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import dev.sporf.cryptoserver.internal.server.Server;
import dev.sporf.cryptoserver.internal.wire.CryptoserverGrpc;
import dev.sporf.cryptoserver.internal.wire.KeyReply;
import dev.sporf.cryptoserver.internal.wire.KeyRequest;
import dev.sporf.cryptoserver.internal.wire.LimitsRequest;
import dev.sporf.cryptoserver.internal.wire.ModExpRequest;
import dev.sporf.cryptoserver.internal.wire.MultiModExpRequest;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What one client can hold of a server with 2 connections and a queue of 1,024 for each. */
@Timeout(120)
class LimitsTest {
    private final BlockingQueue<Status> ended = new LinkedBlockingQueue<>();
    private Folder folder;
    private Server server;
    private ManagedChannel channel;
    private CryptoserverGrpc.CryptoserverBlockingStub stub;

    @BeforeEach
    void start(@TempDir Path dir) throws Exception {
        folder = Folder.init(dir)
                .set("server.json", "", "connections", "2")
                .set("server.json", "", "queue", "1024")
                .set("access.json", "/clients", "other", "{'operations': ['modexp']}");
        server = folder.serve();
        channel = folder.channel(server.address());
        stub = CryptoserverGrpc.newBlockingStub(channel);
        assertThat(stub.getLimits(LimitsRequest.getDefaultInstance()).getMaxArrayLength())
                .isEqualTo(1024);
    }

    @AfterEach
    void stop() {
        channel.shutdownNow();
        server.close();
    }

    /** Sends a request, but not the end of its stream. */
    private void leaveOpen(int bytes) {
        // gRPC would hold a unary call's request back until its end.
        var method = CryptoserverGrpc.getGetKeyMethod().toBuilder().setType(MethodType.CLIENT_STREAMING);
        var call = channel.newCall(method.build(), CallOptions.DEFAULT);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        ended.add(status);
                    }
                },
                new Metadata());
        call.request(1);
        call.sendMessage(KeyRequest.newBuilder().setKey("k".repeat(bytes)).build());
    }

    private void assertOthersAreServed() throws Exception {
        try (CryptoClient other = folder.clientAs("CN=other", server.address())) {
            assertThat(other.modPow(TWO, TWO, TEN).join()).isEqualTo(4);
        }
    }

    /** The server hears of a closed call or connection a moment later. */
    private void awaitRoom() throws Exception {
        try (CryptoClient client = folder.client(server.address()).build()) {
            while (client.maxModulusBits().exceptionally(refused -> 0).join() == 0) {
                Thread.sleep(20);
            }
        }
    }

    @Test
    void aConnectionPastTheLimitIsRefusedUntilAnotherCloses() throws Exception {
        try (CryptoClient second = folder.client(server.address()).build();
                CryptoClient third = folder.client(server.address()).build()) {
            assertThat(second.maxModulusBits().join()).isEqualTo(8192);
            assertFails(third.maxModulusBits(), UNAVAILABLE, server.address());
            assertOthersAreServed();
        }
        awaitRoom();
    }

    @Test
    void callsThatAreLeftOpenAreCounted() throws Exception {
        for (int i = 0; i <= 2048; i++) {
            leaveOpen(1);
        }
        assertThat(ended.take().getDescription()).contains("at most 2048 open calls");
        try (CryptoClient client = folder.client(server.address()).build()) {
            assertFails(client.maxModulusBits(), OVERLOADED, "at most 2048 open calls");
            assertThat(ended).isEmpty();
            assertOthersAreServed();
        }
        channel.shutdownNow();
        awaitRoom();
    }

    @Test
    void soAreTheirBytesWhichFinishedCallsGiveBack() throws Exception {
        KeyRequest large = KeyRequest.newBuilder().setKey("k".repeat(5 << 20)).build();
        for (int i = 0; i < 4; i++) {
            assertThatThrownBy(() -> stub.getKey(large)).hasMessageStartingWith("PERMISSION_DENIED");
        }
        for (int i = 0; i < 4; i++) {
            leaveOpen(5 << 20);
        }
        Status refusal = ended.take();
        assertThat(refusal.getCode()).isEqualTo(Status.Code.RESOURCE_EXHAUSTED);
        assertThat(refusal.getDescription()).contains("at most 16777216 bytes in open calls");
        assertOthersAreServed();
    }

    @Test
    void aQueueFullOfTheLongestMergesIsAnswered() throws Exception {
        try (CryptoClient client = folder.client(server.address()).build()) {
            var calls = IntStream.range(0, 1024 / 73)
                    .mapToObj(call -> client.signMerged("batch", "orders", nCopies(1024, new byte[1])))
                    .toList();
            calls.forEach(call -> assertThat(call.join()).hasSize(1024));
        }
    }

    @Test
    void aRequestThatProtobufRefusesIsAnInvalidArgument() {
        assertThat(getKey(ByteString.copyFromUtf8("batch")).getBatch()).isTrue();
        assertThatThrownBy(() -> getKey(ByteString.fromHex("ff")))
                .hasMessageStartingWith("INVALID_ARGUMENT")
                .hasMessageContaining("UTF-8");
    }

    /** The builder's own setter would refuse a name that is not UTF-8. */
    private KeyReply getKey(ByteString name) {
        UnknownFieldSet.Field field =
                UnknownFieldSet.Field.newBuilder().addLengthDelimited(name).build();
        return stub.getKey(KeyRequest.newBuilder()
                .setUnknownFields(UnknownFieldSet.newBuilder()
                        .addField(KeyRequest.KEY_FIELD_NUMBER, field)
                        .build())
                .build());
    }

    @Test
    void fieldsAreCountedAtEveryDepthBeforeTheyAreParsed() {
        ModExpRequest.Builder one = ModExpRequest.newBuilder()
                .addBases(ByteString.EMPTY)
                .setExponent(ByteString.copyFrom(new byte[] {2}))
                .setModulus(ByteString.copyFrom(new byte[] {7}));
        var longest = MultiModExpRequest.newBuilder().addAllPowers(nCopies(1024, one.build()));
        assertThat(stub.multiModExp(longest.build()).getNumbersCount()).isEqualTo(1024);

        var nested = MultiModExpRequest.newBuilder().addPowers(one.addAllBases(nCopies(8192, ByteString.EMPTY)));
        assertThatThrownBy(() -> stub.multiModExp(nested.build()))
                .hasMessage("INVALID_ARGUMENT: a request has at most 8192 fields");
    }

    @Test
    void anUnknownFieldIsIgnoredUnlessItIsAGroup() {
        UnknownFieldSet.Field.Builder field = UnknownFieldSet.Field.newBuilder().addVarint(1);
        assertThat(stub.getLimits(with(field)).getMaxArrayLength()).isEqualTo(1024);
        assertThatThrownBy(() -> stub.getLimits(with(field.addGroup(UnknownFieldSet.getDefaultInstance()))))
                .hasMessage("INVALID_ARGUMENT: a request has no groups");
    }

    private static LimitsRequest with(UnknownFieldSet.Field.Builder field) {
        return LimitsRequest.newBuilder()
                .setUnknownFields(
                        UnknownFieldSet.newBuilder().addField(99, field.build()).build())
                .build();
    }

    @Test
    void aRequestThatIsTooLargeOrCompressedIsRefused() {
        KeyRequest large = KeyRequest.newBuilder().setKey("k".repeat(6 << 20)).build();
        assertThatThrownBy(() -> stub.getKey(large)).hasMessageContainingAll("RESOURCE_EXHAUSTED", "6291456");
        assertThatThrownBy(() -> stub.withCompression("gzip").getKey(large))
                .hasMessageContainingAll("UNIMPLEMENTED", "gzip");
    }
}
