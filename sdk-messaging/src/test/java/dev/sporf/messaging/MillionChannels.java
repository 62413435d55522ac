package dev.sporf.messaging;

import static dev.sporf.messaging.Fixture.ALICE;
import static dev.sporf.messaging.Fixture.CONTEXT;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcConnectionPool;

/**
 * Sends one message in each of a million channels that nobody watches. Then it replays a sample, and
 * sends the sample's second messages. With a JDBC address as its argument, the numbers go there.
 */
final class MillionChannels {
    private static final int CHANNELS = 1_000_000;
    private static final int SAMPLE_EVERY = 1000;

    private MillionChannels() {}

    public static void main(String[] args) throws SQLException {
        DataSource database = args.length == 0 ? null : JdbcConnectionPool.create(args[0], "", "");
        SequenceStore sent = database == null ? new ByteStore() : SequenceStore.jdbc(database, "sent");
        SequenceStore seen = database == null ? new ByteStore() : SequenceStore.jdbc(database, "seen");
        long[] deliveries = new long[3];
        Inbox inbox = Inbox.builder(Fixture.KEYS, Fixture.SENDERS, CONTEXT, seen)
                .maxBytes(8 << 20)
                .build(delivery -> deliveries[(int) delivery.envelope().sequence()]++);
        try (inbox;
                Outbox outbox = Fixture.outbox(ALICE, sent)) {
            List<Envelope> sample = new ArrayList<>();
            for (int first = 0; first < CHANNELS; first += SAMPLE_EVERY) {
                List<CompletableFuture<Envelope>> batch = new ArrayList<>();
                for (int channel = first; channel < first + SAMPLE_EVERY; channel++) {
                    batch.add(outbox.send("alice", Integer.toString(channel), new byte[100]));
                }
                outbox.process();
                batch.forEach(envelope -> inbox.receive(envelope.join()));
                sample.add(batch.get(0).join());
            }
            for (Envelope old : sample) {
                inbox.receive(old);
                inbox.receive(Fixture.send(outbox, "alice", old.channel()));
            }
        }
        System.out.println("first=" + deliveries[1] + " second=" + deliveries[2] + " " + inbox.stats());
    }

    /** Stands in for a database, with each channel's text outside the heap. */
    private static final class ByteStore implements SequenceStore {
        private static final int ROW_BYTES = 64;

        private final ByteBuffer rows = ByteBuffer.allocateDirect(CHANNELS * ROW_BYTES);

        @Override
        public synchronized Sequences load(StreamId stream) {
            int at = Integer.parseInt(stream.channel()) * ROW_BYTES;
            byte[] text = new byte[rows.get(at)];
            rows.get(at + 1, text);
            return text.length == 0 ? Sequences.NONE : Sequences.parse(new String(text, US_ASCII));
        }

        @Override
        public synchronized void save(Map<StreamId, Sequences> changes) {
            changes.forEach((stream, used) -> {
                int at = Integer.parseInt(stream.channel()) * ROW_BYTES;
                byte[] text = used.toString().getBytes(US_ASCII);
                rows.put(at, (byte) text.length).put(at + 1, text);
            });
        }
    }
}
