package dev.sporf.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.messaging.Envelope;
import dev.sporf.messaging.Inbox;
import dev.sporf.messaging.Outbox;
import dev.sporf.messaging.SenderTrust;
import dev.sporf.messaging.Watch;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One server's messages, with each room as a channel. It signs what its own users say, and leaves what other servers
 * send unverified until someone opens the room.
 *
 * <p>Thread-safe. The history is written under this object's lock, so its ids become visible in order.
 */
public final class Chat implements AutoCloseable {
    /** A signature made for the chat verifies nowhere else. */
    public static final String CONTEXT = "chat";

    private static final int MAX_ENVELOPE_BYTES = 10_000;
    private static final int MAX_UNVERIFIED = 5_000;

    final Member self;
    final List<Member> peers;
    final Store store;
    final Changes changes;

    private final Outbox outbox;
    private final Inbox inbox;
    private final Findings findings;
    private final List<Courier> couriers;

    /** A retry waits for the attempt before it, which has the same lock. */
    private final Object[] postLocks = Stream.generate(Object::new).limit(64).toArray();

    private final Object numbering = new Object();
    /** Completes when the posts numbered last are stored, or have failed. Guarded by {@link #numbering}. */
    private CompletableFuture<Boolean> lastTurn = CompletableFuture.completedFuture(true);

    /** Starts to deliver what the store still owes to the peers. The caller closes the store, after this. */
    public Chat(Member self, SigningKey key, List<Member> peers, Store store) throws SQLException {
        this.self = self;
        this.peers = List.copyOf(peers);
        this.store = store;
        changes = new Changes(store);
        KeyRing keys = KeyRing.of(peers.stream().map(Member::key).toList());
        SenderTrust senders = (signer, sender) -> peers.stream().anyMatch(peer -> peer.speaksFor(signer, sender));
        findings = new Findings(self.name());
        inbox = Inbox.builder(keys, senders, CONTEXT, store.receivedNumbers())
                .gapTimeout(Duration.ZERO) // A courier keeps the order.
                .manual()
                .build(findings);
        outbox = Outbox.builder(key, CONTEXT, store.sentNumbers()).build();
        couriers = peers.stream().map(peer -> Courier.start(peer, store)).toList();
    }

    /**
     * Signs posts and stores them. Posts that come together, from any number of threads, share a signature. They are
     * stored in the order of their numbers, since a peer takes a skipped number for a lost message.
     */
    public void say(String room, List<Post> posts) throws SQLException {
        say(room, posts, null);
    }

    /** Stores a post unless its id is known, so that a client whose answer was lost can send it again. */
    void sayOnce(String room, Post post, String id) throws SQLException {
        if (!id.matches("[\\w-]{1,64}")) {
            throw new Refusal(400, "an id has 1 to 64 letters, digits, hyphens or underscores");
        }
        synchronized (postLocks[Math.floorMod(id.hashCode(), postLocks.length)]) {
            Envelope earlier = store.posted(id).orElse(null);
            if (earlier == null) {
                say(room, List.of(post), id);
            } else if (!earlier.channel().equals(room)
                    || !earlier.sender().equals(sender(post))
                    || !Arrays.equals(earlier.payload(), post.text().getBytes(UTF_8))) {
                throw new Refusal(409, "another message has this id");
            }
        }
    }

    private String sender(Post post) {
        return post.user() + "@" + self.name();
    }

    private void say(String room, List<Post> posts, @Nullable String id) throws SQLException {
        store.requireRoom(room);
        List<CompletableFuture<Envelope>> signing;
        CompletableFuture<Boolean> previousTurn;
        CompletableFuture<Boolean> turn = new CompletableFuture<>();
        synchronized (numbering) {
            signing = posts.stream()
                    .map(post -> outbox.send(sender(post), room, post.text().getBytes(UTF_8)))
                    .toList();
            previousTurn = lastTurn;
            lastTurn = turn;
        }
        try {
            previousTurn.join();
            List<Envelope> signed =
                    signing.stream().map(CompletableFuture::join).toList();
            synchronized (this) {
                store.addHistory(signed, peers, id);
            }
        } finally {
            turn.complete(true);
        }
        couriers.forEach(Courier::wake);
        changes.announce();
    }

    /** Stores envelopes from another server. That costs no signature check, unless a room has too many waiting. */
    public synchronized void receive(List<Envelope> envelopes) throws SQLException {
        for (Envelope envelope : envelopes) {
            store.requireRoom(envelope.channel());
            if (envelope.toBytes().length > MAX_ENVELOPE_BYTES) {
                throw new Refusal(400, "an envelope has at most " + MAX_ENVELOPE_BYTES + " bytes");
            }
        }
        store.addUnverified(envelopes);
        for (Store.Room room : store.rooms()) {
            if (room.unverified() > MAX_UNVERIFIED) {
                verify(room.name(), true);
            }
        }
        changes.announce();
    }

    /** Verifies what waits for a room, and returns its history after an id. From 0, that is opening the room. */
    synchronized Store.Page read(String room, long after) throws SQLException {
        store.requireRoom(room);
        verify(room, after == 0);
        return store.history(room, after, Long.MAX_VALUE);
    }

    /** Returns entries that an earlier page left out. */
    Store.Page readBetween(String room, long after, long before) throws SQLException {
        store.requireRoom(room);
        return store.history(room, after, before);
    }

    /** The inbox moves each genuine message into the history, in the transaction that uses up its number. */
    private void verify(String room, boolean opening) throws SQLException {
        List<Envelope> waiting = store.unverified(room);
        if (waiting.isEmpty()) {
            return;
        }
        waiting.forEach(inbox::receive);
        try (Watch watch = inbox.open(room)) {
            Watch.Cost cost = watch.backlog().join();
            boolean tellCost = opening || cost.messages() > 1;
            store.settle(room, findings.take(), tellCost ? self.name() + " checked what was waiting: " + cost : null);
        }
        changes.announce();
    }

    @Override
    public void close() {
        changes.close();
        outbox.close();
        couriers.forEach(Courier::close);
        inbox.close();
    }
}
