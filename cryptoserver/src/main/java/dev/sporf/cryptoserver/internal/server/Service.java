package dev.sporf.cryptoserver.internal.server;

import static dev.sporf.cryptoserver.internal.server.Operands.require;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import dev.sporf.KeyAlgorithm;
import dev.sporf.cryptoserver.internal.backend.Dispatcher;
import dev.sporf.cryptoserver.internal.backend.HeldKey;
import dev.sporf.cryptoserver.internal.backend.Operation;
import dev.sporf.cryptoserver.internal.backend.RsaKey;
import dev.sporf.cryptoserver.internal.backend.Signing;
import dev.sporf.cryptoserver.internal.wire.Algorithm;
import dev.sporf.cryptoserver.internal.wire.CryptoserverGrpc;
import dev.sporf.cryptoserver.internal.wire.HeadRequest;
import dev.sporf.cryptoserver.internal.wire.KeyReply;
import dev.sporf.cryptoserver.internal.wire.KeyRequest;
import dev.sporf.cryptoserver.internal.wire.LeavesReply;
import dev.sporf.cryptoserver.internal.wire.LeavesRequest;
import dev.sporf.cryptoserver.internal.wire.Limits;
import dev.sporf.cryptoserver.internal.wire.LimitsReply;
import dev.sporf.cryptoserver.internal.wire.LimitsRequest;
import dev.sporf.cryptoserver.internal.wire.ModExpRequest;
import dev.sporf.cryptoserver.internal.wire.MultiModExpRequest;
import dev.sporf.cryptoserver.internal.wire.NumbersReply;
import dev.sporf.cryptoserver.internal.wire.RsaRequest;
import dev.sporf.cryptoserver.internal.wire.SignRequest;
import dev.sporf.cryptoserver.internal.wire.SignatureReply;
import dev.sporf.internal.format.Head;
import io.grpc.Context;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The gRPC methods. Each checks the caller's rights, then the request, and queues the work; none
 * blocks. A grant's operations already fit its key's use, so the rights keep batch and raw keys apart.
 */
final class Service extends CryptoserverGrpc.CryptoserverImplBase {
    /** A signing takes a place in the queue for each of these that it begins, which bounds the queue's memory. */
    private static final int BYTES_PER_PLACE = 4096;

    /**
     * A leaf's path can be 16 times as long as the leaf. This many, with a signature, fit in the bytes that
     * {@link OpenCalls} allows for a place.
     */
    private static final int LEAVES_PER_PLACE = 16;

    private static final int HASH_BYTES = 32;

    private final Map<String, HeldKey> keys;
    private final Dispatcher dispatcher;
    private final Merger merger;

    Service(Map<String, HeldKey> keys, Dispatcher dispatcher) {
        this.keys = keys;
        this.dispatcher = dispatcher;
        this.merger = new Merger(dispatcher);
    }

    @Override
    public void getLimits(LimitsRequest request, StreamObserver<LimitsReply> out) {
        answer(
                out,
                caller -> completedFuture(LimitsReply.newBuilder()
                        .setMaxModulusBits(Limits.MODULUS_BITS)
                        .setMaxOperandBits(Limits.OPERAND_BITS)
                        .setMaxArrayLength(Limits.ARRAY_LENGTH)
                        .build()));
    }

    @Override
    public void getKey(KeyRequest request, StreamObserver<KeyReply> out) {
        answer(out, caller -> {
            caller.checkKey(request.getKey());
            HeldKey key = key(request.getKey());
            return completedFuture(KeyReply.newBuilder()
                    .setPublicKey(ByteString.copyFrom(key.publicKey().toDer()))
                    .setBatch(key.isForBatches())
                    .build());
        });
    }

    @Override
    public void signHead(HeadRequest request, StreamObserver<SignatureReply> out) {
        answer(out, caller -> {
            caller.check(Rights.HEADS, request.getKey());
            HeldKey key = key(request.getKey());
            byte[] bytes = request.getHead().toByteArray();
            Head head = Head.parse(bytes);
            require(Arrays.equals(head.keyId(), key.publicKey().id().toBytes()), "the head names another key");
            caller.checkContext(request.getKey(), head.context());
            return sign(caller, request, key, Algorithm.forHeads(key.publicKey().algorithm()), bytes);
        });
    }

    @Override
    public void signLeaves(LeavesRequest request, StreamObserver<LeavesReply> out) {
        answer(out, caller -> {
            caller.check(Rights.MERGE, request.getKey());
            Head.checkContext(request.getContext());
            caller.checkContext(request.getKey(), request.getContext());
            List<ByteString> leaves = request.getLeavesList();
            Operands.checkLength(leaves.size());
            require(!leaves.isEmpty(), "there are no leaves");
            require(leaves.stream().allMatch(leaf -> leaf.size() == HASH_BYTES), "a leaf hash has 32 bytes");
            HeldKey key = key(request.getKey());
            return merger.submit(caller.client(), placesToMerge(request), key, request.getContext(), leaves);
        });
    }

    @Override
    public void sign(SignRequest request, StreamObserver<SignatureReply> out) {
        answer(out, caller -> {
            caller.check(Rights.SIGN, request.getKey());
            HeldKey key = key(request.getKey());
            KeyAlgorithm keyType = key.publicKey().algorithm();
            Algorithm algorithm = Algorithm.named(request.getAlgorithm())
                    .filter(named -> named.keyType == keyType)
                    .orElseThrow(() -> new IllegalArgumentException("the key signs only with "
                            + Arrays.stream(Algorithm.values())
                                    .filter(each -> each.keyType == keyType)
                                    .map(each -> each.wireName)
                                    .toList()));
            byte[] data = request.getData().toByteArray();
            require(data.length <= Limits.DATA_BYTES, "data to sign has at most " + Limits.DATA_BYTES + " bytes");
            // In case the key is for batches somewhere else.
            require(!Head.hasLabel(data), "a raw key signs no head of a batch");
            return sign(caller, request, key, algorithm, data);
        });
    }

    private CompletableFuture<SignatureReply> sign(
            Rights caller, Message request, HeldKey key, Algorithm algorithm, byte[] data) {
        return run(caller, places(request), List.of(new Signing(key, algorithm, () -> data)))
                .thenApply(results -> SignatureReply.newBuilder()
                        .setSignature(ByteString.copyFrom(results.get(0)))
                        .build());
    }

    @Override
    public void modExp(ModExpRequest request, StreamObserver<NumbersReply> out) {
        multiModExp(MultiModExpRequest.newBuilder().addPowers(request).build(), out);
    }

    @Override
    public void multiModExp(MultiModExpRequest request, StreamObserver<NumbersReply> out) {
        answer(out, caller -> {
            caller.check(Rights.MODEXP);
            return compute(caller, Operands.powers(request.getPowersList()));
        });
    }

    @Override
    public void rsaCrt(RsaRequest request, StreamObserver<NumbersReply> out) {
        answer(out, caller -> compute(caller, Operands.roots(rsaKey(caller, request), request.getInputsList())));
    }

    private RsaKey rsaKey(Rights caller, RsaRequest request) {
        if (request.hasFactors()) {
            caller.check(Rights.RSA);
            return Operands.key(request.getFactors());
        }
        caller.check(Rights.RSA, request.getKey());
        HeldKey key = key(request.getKey());
        require(key.publicKey().algorithm() == KeyAlgorithm.RSA_PSS, "the key is not an RSA key");
        return RsaKey.held(key);
    }

    private CompletableFuture<NumbersReply> compute(Rights caller, List<Operation> operations) {
        return run(caller, operations.size(), operations)
                .thenApply(results -> NumbersReply.newBuilder()
                        .addAllNumbers(
                                results.stream().map(ByteString::copyFrom).toList())
                        .build());
    }

    /** Work that has not begun is dropped when its caller hangs up or runs out of time. */
    private CompletableFuture<List<byte[]>> run(Rights caller, int places, List<Operation> operations) {
        CompletableFuture<List<byte[]>> results = dispatcher.submit(caller.client(), places, operations);
        Context.current().addListener(ended -> results.cancel(false), Runnable::run);
        return results;
    }

    private HeldKey key(String granted) {
        return Objects.requireNonNull(keys.get(granted));
    }

    private static int places(Message request) {
        return 1 + request.getSerializedSize() / BYTES_PER_PLACE;
    }

    static int placesToMerge(LeavesRequest request) {
        return places(request) + request.getLeavesCount() / LEAVES_PER_PLACE;
    }

    private static <A> void answer(StreamObserver<A> out, Function<Rights, CompletableFuture<A>> method) {
        // With a handler, answering a caller who has gone does nothing. Without, it throws.
        ((ServerCallStreamObserver<A>) out).setOnCancelHandler(() -> {});
        try {
            var unused = method.apply(Objects.requireNonNull(Gate.CALLER.get())).whenComplete((reply, failure) -> {
                if (failure == null) {
                    out.onNext(reply);
                    out.onCompleted();
                } else {
                    out.onError(failure);
                }
            });
        } catch (IllegalArgumentException e) {
            out.onError(Status.INVALID_ARGUMENT.withDescription(e.getMessage()).asRuntimeException());
        } catch (StatusRuntimeException e) {
            out.onError(e);
        }
    }
}
