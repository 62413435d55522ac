package dev.sporf.cryptoserver;

import static dev.sporf.cryptoserver.Servers.require;

import com.google.protobuf.ByteString;
import dev.sporf.KeyRing;
import dev.sporf.VerificationException;
import dev.sporf.Verifier;
import dev.sporf.cryptoserver.internal.wire.CryptoserverGrpc;
import dev.sporf.cryptoserver.internal.wire.LeavesReply;
import dev.sporf.cryptoserver.internal.wire.LeavesRequest;
import dev.sporf.internal.format.Head;
import dev.sporf.internal.format.MessageLeaves;
import dev.sporf.tree.Proofs;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A node's part of a merged batch. The server sees the leaves, but neither the messages nor their salts. */
final class SaltedLeaves {
    private final String context;
    private final byte[] salts;
    private final List<byte[]> leaves = new ArrayList<>();

    // The shortest message, with which the ordinary verifier checks the head.
    private final int witnessIndex;
    private final byte[] witness;

    /** There is at least one message. */
    SaltedLeaves(String context, List<byte[]> messages, SecureRandom random) {
        this.context = context;
        salts = new byte[Head.ID_BYTES * messages.size()];
        random.nextBytes(salts);
        int shortest = 0;
        for (int i = 0; i < messages.size(); i++) {
            leaves.add(MessageLeaves.hash(salt(i), 0, messages.get(i)));
            if (messages.get(i).length < messages.get(shortest).length) {
                shortest = i;
            }
        }
        witnessIndex = shortest;
        witness = messages.get(shortest).clone();
    }

    CompletableFuture<List<byte[]>> sign(NamedKey key) {
        LeavesRequest request = LeavesRequest.newBuilder()
                .setKey(key.name())
                .setContext(context)
                .addAllLeaves(leaves.stream().map(ByteString::copyFrom).toList())
                .build();
        return key.servers().call(CryptoserverGrpc.getSignLeavesMethod(), request, reply -> signatures(key, reply));
    }

    /** All paths lead to one root, so one public-key operation shows that every signature will verify. */
    private List<byte[]> signatures(NamedKey key, LeavesReply reply)
            throws GeneralSecurityException, VerificationException {
        require(reply.getPathsCount() == leaves.size(), "the number of paths is wrong");
        Head head = new Head(
                Head.MERKLE,
                key.verifyingKey().id().toBytes(),
                context,
                reply.getTreeId().toByteArray(),
                reply.getSize(),
                reply.getRoot().toByteArray());
        byte[] headSignature = reply.getHeadSignature().toByteArray();
        List<byte[]> signatures = new ArrayList<>();
        for (int i = 0; i < leaves.size(); i++) {
            int index = reply.getFirstIndex() + i;
            byte[] path = reply.getPaths(i).toByteArray();
            require(Proofs.includes(head.root(), head.size(), index, leaves.get(i), path), "a path misses the root");
            signatures.add(head.signature(headSignature, index, salt(i), path));
        }
        Verifier.of(KeyRing.of(key.verifyingKey()), context).verify(witness, signatures.get(witnessIndex));
        return List.copyOf(signatures);
    }

    private byte[] salt(int index) {
        return Arrays.copyOfRange(salts, index * Head.ID_BYTES, (index + 1) * Head.ID_BYTES);
    }
}
