package dev.sporf;

import dev.sporf.SigningException.Reason;
import dev.sporf.internal.format.Head;
import dev.sporf.internal.format.MessageLeaves;
import dev.sporf.internal.hash.FlatTree;
import dev.sporf.internal.hash.Sha256;
import dev.sporf.internal.hash.TreeVersion;
import dev.sporf.internal.threads.Chain;
import java.security.SecureRandom;
import java.security.SignatureException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Puts batches into trees and has their heads signed. Only a queue's working thread uses it. */
final class BatchSigner {
    /** No message is known to have this hash, so nobody can claim such a leaf. */
    private static final byte[] PADDING = new byte[Sha256.BYTES];

    /** For one batch, whose key keeps switching. */
    private static final int MAX_CALLS = 8;

    private final Context context;
    private final Scheme scheme;
    private final int maxTreeSize;
    private final boolean padded;
    private final long keyTimeoutNanos;
    private final SecureRandom random = new SecureRandom();

    /** The history tree that the next spliced batch extends, if it has room and the key is the same. */
    private @Nullable Tree history;

    /** A queue that has filled one history tree will fill the next, which therefore need not grow by copying. */
    private int lastFullSize;

    BatchSigner(Context context, Scheme scheme, int maxTreeSize, boolean padded, Duration keyTimeout) {
        this.context = context;
        this.scheme = scheme;
        this.maxTreeSize = scheme == Scheme.SIMPLE ? 1 : maxTreeSize;
        this.padded = padded;
        this.keyTimeoutNanos = TimeUnit.NANOSECONDS.convert(keyTimeout);
    }

    /** The most messages that the next batch may have. */
    int room() {
        return maxTreeSize - (history == null ? 0 : history.leaves.size());
    }

    /** Puts a batch into a tree and asks its key. What the key throws fails the batch, and anything else is thrown. */
    void start(Batch batch, Runnable whenDone) {
        batch.calls++;
        Tree tree = history;
        if (tree == null
                || batch.calls > 1
                || batch.messages.size() > room()
                || !Objects.equals(tree.publicKey, publicKey(batch))) {
            tree = new Tree(Math.max(batch.messages.size(), lastFullSize));
        }
        int first = tree.leaves.size();
        tree.append(toArray(batch.messages));
        if (tree.publicKey == null) {
            // As late as possible, which leaves a key that switches the least time to do so.
            tree.publicKey = publicKey(batch);
        }
        if (tree.publicKey == null || batch.hasFailed()) {
            return;
        }
        history = scheme == Scheme.SPLICED && tree.leaves.size() < maxTreeSize ? tree : null;
        if (scheme == Scheme.SPLICED && history == null) {
            lastFullSize = maxTreeSize;
        }
        TreeVersion version = tree.leaves.version(tree.leaves.size());
        Head head = context.head(scheme, tree.publicKey.id(), tree.id, version.size(), version.root());
        KeyCall.Sealed sealed = new KeyCall.Sealed(tree.publicKey, head, tree.leaves, version, first);
        try {
            batch.call = new KeyCall(batch.key, sealed, keyTimeoutNanos, whenDone);
        } catch (Throwable e) {
            batch.fail(Reason.KEY_FAILED, e);
        }
    }

    /** Takes the key's answer. Returns false if the key switched since the batch began, which must begin again. */
    boolean finish(Batch batch, KeyCall call) {
        try {
            try {
                batch.signed(call.result(), call.sealed.firstIndex());
            } catch (SignatureException e) {
                if (batch.calls < MAX_CALLS && !call.sealed.publicKey().equals(batch.key.verifyingKey())) {
                    return false;
                }
                throw e;
            }
        } catch (Throwable e) {
            batch.fail(Reason.KEY_FAILED, e);
        }
        return true;
    }

    /** Lets go of the history tree, which a fault may have left half written. */
    void reset() {
        history = null;
        lastFullSize = 0;
    }

    /** Asks a batch's key who it is. Null means that the batch has failed. */
    private static @Nullable VerifyingKey publicKey(Batch batch) {
        try {
            return Objects.requireNonNull(batch.key.verifyingKey(), "it has no public key");
        } catch (Throwable e) {
            batch.fail(Reason.KEY_FAILED, e);
            return null;
        }
    }

    private static Unsigned[] toArray(Chain<Unsigned> batch) {
        Unsigned[] messages = new Unsigned[batch.size()];
        int count = 0;
        for (Unsigned message = batch.first(); message != null; message = message.following()) {
            messages[count++] = message;
        }
        return messages;
    }

    private final class Tree {
        final byte[] id = new byte[Head.ID_BYTES];
        final FlatTree leaves;

        /** The key of all its heads, from the first on. */
        @Nullable
        VerifyingKey publicKey;

        /** At most one entry for each leaf, and gone with the tree, however many channels there are. */
        private final Map<String, Channel> channels = new HashMap<>();

        Tree(int expectedSize) {
            random.nextBytes(id);
            leaves = new FlatTree(expectedSize);
        }

        void append(Unsigned[] messages) {
            leaves.append(messages.length, i -> messages[i].leaf, MessageLeaves.HASH_AT);
            if (scheme == Scheme.SPLICED) {
                if (padded) {
                    pad(Integer.highestOneBit(messages.length / 2 | 1));
                }
                for (Unsigned message : messages) {
                    message.spliceSize = channel(message.channel).join(leaves.size());
                }
            }
        }

        /** A splice has one hash fewer for each trailing zero bit of the size that it names. */
        private void pad(int multiple) {
            int missing = Math.floorMod(-leaves.size(), multiple);
            leaves.append(Math.min(missing, maxTreeSize - leaves.size()), unused -> PADDING, 0);
        }

        /** Not computeIfAbsent, which is too large for the compiler to inline. */
        private Channel channel(String name) {
            Channel channel = channels.get(name);
            if (channel == null) {
                channel = new Channel();
                channels.put(name, channel);
            }
            return channel;
        }
    }

    /** The sizes of the last two heads that covered new messages of a channel. */
    private static final class Channel {
        private int previous;
        private int latest;

        /** Notes a message under the head of {@code size}, and returns the size that it should splice. */
        int join(int size) {
            if (latest != size) {
                previous = latest;
                latest = size;
            }
            return previous;
        }
    }
}
