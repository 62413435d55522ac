package dev.sporf.share.internal.peer;

import dev.sporf.KeyId;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.crypto.BlockLock;
import dev.sporf.share.internal.crypto.Secrets;
import dev.sporf.share.internal.http.Link;
import dev.sporf.share.internal.http.ShareThreads;
import dev.sporf.share.internal.wire.Ack;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Manifest;
import dev.sporf.share.internal.wire.Op;
import dev.sporf.share.internal.wire.Peer;
import dev.sporf.share.internal.wire.Signed;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The recipient's side of proof of service, with one provider.
 *
 * <p>Each thread fetches a locked block, acknowledges it, unlocks it and verifies it. Only the
 * acknowledgments go one at a time, under the lock, so at most one key is ever withheld. A receipt stays
 * in the window until its block has verified: a bad block spoils every acknowledgment that counts it.
 */
final class ProvedSource implements Source {
    private final Remote remote;
    private final Manifest manifest;
    private final KeyId provider;
    private final Link link;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition settled = lock.newCondition();
    private final Set<Integer> unverified = new HashSet<>();
    private @Nullable Ack last;
    private @Nullable Failure broken;

    /** Set once, after the first value of {@code last}, which it publishes. */
    private volatile byte @Nullable [] session;

    ProvedSource(Remote remote, Peer provider) {
        this.remote = remote;
        this.manifest = remote.manifest();
        this.provider = provider.key();
        this.link = remote.linkTo(provider);
    }

    @Override
    public URI url() {
        return link.url();
    }

    @Override
    public void fetch(int index, byte[] buffer, Sink sink) throws IOException {
        int length = manifest.length(index);
        link.call(Op.LOCKED_BLOCK, remote.about().bytes(session()).u32(index), buffer, length);
        Ack.Receipt receipt = Ack.Receipt.of(index, buffer, length);

        ByteWriter proof;
        byte[] key;
        enter();
        try {
            proof = acknowledge(receipt);
            try {
                key = link.anonymous().call(Op.ACK, proof, Secrets.BYTES);
            } catch (Failure e) {
                throw giveUp(
                        "withheld the key of block " + index + " (" + e.getMessage() + ")", proof, index, buffer, sink);
            }
        } finally {
            lock.unlock();
        }

        new BlockLock(key).apply(buffer, length);
        boolean genuine = sink.offer(index, buffer);
        enter();
        try {
            if (!genuine) {
                new BlockLock(key).apply(buffer, length); // As it arrived: perhaps only the key was false.
                throw giveUp("sent a bad block " + index + ", or a bad key for it", proof, index, buffer, sink);
            }
            unverified.remove(index);
            settled.signalAll();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void finish() throws IOException {
        if (session != null) {
            link.call(Op.CLOSE, remote.about().bytes(session()), 0);
        }
    }

    /** Signs the next acknowledgment, once the receipt that it pushes out may go. Holds the lock. */
    private ByteWriter acknowledge(Ack.Receipt receipt) throws IOException {
        try {
            while (broken == null && isBlocked(Objects.requireNonNull(last))) {
                settled.await();
            }
        } catch (InterruptedException e) {
            throw ShareThreads.interrupted();
        }
        if (broken != null) {
            throw broken;
        }
        last = Objects.requireNonNull(last).then(receipt, manifest);
        unverified.add(receipt.index());
        return remote.about()
                .vec16(Signed.by(remote.identity(), Signed.Kind.ACK, last.encode())
                        .encode());
    }

    private boolean isBlocked(Ack ack) {
        return ack.receipts().size() == manifest.window()
                && unverified.contains(ack.receipts().get(0).index());
    }

    /** Ends the session, having asked the origin for the block's key. Holds the lock, so it asks once. */
    private Failure giveUp(String cause, ByteWriter proof, int index, byte[] locked, Sink sink) throws IOException {
        if (broken != null) {
            return broken;
        }
        String outcome;
        try {
            new BlockLock(remote.origin().call(Op.RECOVER, proof, Secrets.BYTES)).apply(locked, manifest.length(index));
            outcome = sink.offer(index, locked) ? "the origin gave the key" : "the origin's key did not fit";
        } catch (Failure e) {
            outcome = "the origin gave no key (" + e.getMessage() + ")";
        }
        broken = Failure.Code.BAD_BLOCK.because(url().getAuthority() + " " + cause + "; " + outcome);
        settled.signalAll();
        return broken;
    }

    /** The session's id. The first thread to ask opens it. */
    private synchronized byte[] session() throws IOException {
        if (session == null) {
            byte[] id = link.call(Op.OPEN, remote.about(), Ack.SESSION_BYTES);
            last = Ack.start(
                    manifest, provider, remote.identity().verifyingKey().id(), id);
            session = id;
        }
        return session;
    }

    private void enter() throws InterruptedIOException {
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException e) {
            throw ShareThreads.interrupted();
        }
    }
}
