package dev.sporf.jmh.channels;

import dev.sporf.jmh.jvm.Fork;
import dev.sporf.jmh.report.BenchmarkSuite;
import dev.sporf.jmh.report.Figure;
import dev.sporf.messaging.SequenceStore;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.h2.jdbcx.JdbcConnectionPool;

/**
 * Sends messages through an outbox and then an inbox, at default settings and as fast as they take them. Each ratio is
 * of times taken by turns within a round, after one round that does not count. The heap has a fixed size, and is
 * collected before each turn.
 *
 * <ul>
 *   <li>Many channels: 600,000 messages of 100 bytes go round 10,000 channels, or all into one, which is enough to
 *       fill the inbox's journal. The numbers are in a new table of an H2 file that loses no commit, behind a pool.
 *   <li>Large messages: 1 MB each, eight in flight, with the numbers in memory, against SHA-256 of the same payloads.
 *       The outbox's time runs from the payload to the envelope's bytes, and the inbox's from those to the payload,
 *       which the listener takes as a copy or as a view.
 * </ul>
 */
public final class ChannelSuite implements BenchmarkSuite, Fork.Measurement {
    private static final int WARM_UPS = 1;
    private static final int SMALL_MESSAGES = 600_000;
    private static final int LARGE_MESSAGES = 256;

    private final Map<String, List<Double>> ratios = new LinkedHashMap<>();
    private final Map<String, List<Double>> times = new LinkedHashMap<>();
    private int tables;

    @Override
    public List<Figure> run(boolean quick) throws Exception {
        return Fork.run(ChannelSuite.class, quick, "-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch");
    }

    @Override
    public List<Figure> measure(Path folder, boolean quick) throws Exception {
        JdbcConnectionPool pool =
                JdbcConnectionPool.create("jdbc:h2:" + folder.resolve("db") + ";WRITE_DELAY=0", "", "");
        try {
            for (int round = -WARM_UPS; round < (quick ? 3 : 5); round++) {
                if (round == 0) {
                    ratios.clear();
                    times.clear();
                }
                manyChannels(pool);
                largeMessages();
            }
        } finally {
            pool.dispose();
        }
        List<Figure> figures = new ArrayList<>();
        ratios.forEach((title, samples) -> figures.add(Figure.of(title, "×", samples)));
        times.forEach((title, samples) -> figures.add(Figure.of(title, "µs", samples)));
        return figures;
    }

    private void manyChannels(JdbcConnectionPool pool) throws Exception {
        Passage.Times one = smallMessages(pool, 1);
        Passage.Times many = smallMessages(pool, 10_000);
        compare("Outbox, 10,000 channels", many.outbox(), "one channel", one.outbox());
        compare("Inbox, 10,000 channels", many.inbox(), "one channel", one.inbox());
    }

    private Passage.Times smallMessages(JdbcConnectionPool pool, int channels) throws Exception {
        return new Passage(SequenceStore.jdbc(pool, "t" + tables++), SequenceStore.jdbc(pool, "t" + tables++))
                .time(new byte[100], channels, SMALL_MESSAGES, SMALL_MESSAGES / 3);
    }

    private void largeMessages() throws Exception {
        byte[] payload = new byte[1_000_000];
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        long start = System.nanoTime();
        for (int i = 0; i < LARGE_MESSAGES; i++) {
            payload[0] = digest.digest(payload)[0];
        }
        double hash = (System.nanoTime() - start) / 1e3 / LARGE_MESSAGES;
        Passage.Times large =
                new Passage(SequenceStore.inMemory(), SequenceStore.inMemory()).time(payload, 1, LARGE_MESSAGES, 8);
        compare("Outbox, 1 MB", large.outbox(), "its hash", hash);
        compare("Inbox, 1 MB, with a copy of the payload", large.inbox(), "its hash", hash);
        Passage viewing = new Passage(
                SequenceStore.inMemory(),
                SequenceStore.inMemory(),
                envelope -> envelope.payloadView().remaining());
        compare(
                "Inbox, 1 MB, with a view",
                viewing.time(payload, 1, LARGE_MESSAGES, 8).inbox(),
                "its hash",
                hash);
    }

    private void compare(String title, double time, String baseline, double baselineTime) {
        ratios.computeIfAbsent(title + ": time / " + baseline, unused -> new ArrayList<>())
                .add(time / baselineTime);
        times.computeIfAbsent(title, unused -> new ArrayList<>()).add(time);
    }
}
