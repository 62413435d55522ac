package dev.sporf.jmh.offline;

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import dev.sporf.jmh.report.BenchmarkSuite;
import dev.sporf.jmh.report.Figure;
import dev.sporf.prover.internal.signing.Engine;
import java.lang.management.ManagementFactory;
import java.security.GeneralSecurityException;
import java.security.Security;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Both phases of a precomputed signature, and its verification, beside {@link GhrDl}. The off-line phase is what limits
 * a server under sustained load. The Sporf paper measured 1,964 µs for it, and about 20 µs on-line, on a 2.3 GHz
 * Opteron.
 *
 * <p>The schemes take short turns on one thread, and are timed by its CPU clock. A turn signs 200 messages and verifies
 * 20; GHR-DL prepares only 20 commitments for them, to keep its turn short. Its commitment always uses the JDK's {@code
 * BigInteger}, also where Corretto's provider does the RSA.
 */
public final class OfflineSuite implements BenchmarkSuite {
    /** About a response's signature base. */
    private static final int MESSAGE_BYTES = 560;

    private enum Step {
        OFF_LINE("Off-line"),
        ON_LINE("On-line"),
        VERIFYING("Verifying");

        final String title;

        Step(String title) {
            this.title = title;
        }
    }

    @Override
    public List<Figure> run(boolean quick) throws GeneralSecurityException {
        Entrant ours = new Entrant("Sporf, BouncyCastle", new SwitchedEd25519(Engine.BUILT_IN), 200);
        Entrant paper = new Entrant("GHR-DL, the JDK's RSA", new GhrDl(Security.getProvider("SunRsaSign")), 20);
        Entrant oursNative = new Entrant(
                "Sporf, Corretto",
                new SwitchedEd25519(Engine.provider(AmazonCorrettoCryptoProvider.PROVIDER_NAME)),
                200);
        Entrant paperNative =
                new Entrant("GHR-DL, Corretto's RSA", new GhrDl(AmazonCorrettoCryptoProvider.INSTANCE), 20);
        List<Entrant> all = List.of(ours, paper, oursNative, paperNative);

        takeTurns(all, quick ? 10 : 20);
        all.forEach(entrant -> entrant.micros.clear());
        takeTurns(all, quick ? 4 : 20);

        List<Figure> figures = new ArrayList<>(List.of(
                ratio("Off-line rate ÷ GHR-DL's, in Java", Step.OFF_LINE, ours, paper),
                ratio("Off-line rate ÷ GHR-DL's, with Corretto", Step.OFF_LINE, oursNative, paperNative),
                ratio("On-line rate ÷ GHR-DL's", Step.ON_LINE, ours, paper),
                ratio("Verifying rate ÷ GHR-DL's, in Java", Step.VERIFYING, ours, paper)));
        for (Step step : Step.values()) {
            for (Entrant entrant : step == Step.OFF_LINE ? all : List.of(ours, paper)) {
                figures.add(Figure.of(step.title + ": " + entrant.title, "µs", entrant.micros(step)));
            }
        }
        figures.add(Figure.of("Signature: Sporf", "bytes", ours.signatureBytes));
        figures.add(Figure.of("Signature: GHR-DL", "bytes", paper.signatureBytes));
        return figures;
    }

    private static void takeTurns(List<Entrant> entrants, int seconds) throws GeneralSecurityException {
        long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        while (System.nanoTime() - end < 0) {
            for (Entrant entrant : entrants) {
                entrant.turn();
            }
        }
    }

    private static Figure ratio(String title, Step step, Entrant ours, Entrant baseline) {
        List<Double> a = ours.micros(step);
        List<Double> b = baseline.micros(step);
        return Figure.of(
                title,
                "",
                IntStream.range(0, a.size())
                        .mapToDouble(i -> b.get(i) / a.get(i))
                        .toArray());
    }

    private static final class Entrant {
        /** So many signatures of each turn are verified. */
        private static final int SAMPLE = 20;

        /** The on-line phase is too brief to time, or to warm up, in the few runs that a turn can prepare. */
        private static final int ON_LINE_RUNS = 200;

        final String title;
        final Map<Step, List<Double>> micros = new EnumMap<>(Step.class);
        int signatureBytes;

        private final TwoPhases scheme;
        private final int preparations;
        private long lap;

        Entrant(String title, TwoPhases scheme, int preparations) {
            this.title = title;
            this.scheme = scheme;
            this.preparations = preparations;
        }

        List<Double> micros(Step step) {
            return micros.computeIfAbsent(step, unused -> new ArrayList<>());
        }

        /** Where there are fewer preparations than runs, they are used again. That gives away a key, but no time. */
        void turn() throws GeneralSecurityException {
            byte[][] messages = new byte[ON_LINE_RUNS][MESSAGE_BYTES];
            for (byte[] message : messages) {
                ThreadLocalRandom.current().nextBytes(message);
            }
            TwoPhases.Prepared[] prepared = new TwoPhases.Prepared[preparations];
            byte[][] signatures = new byte[ON_LINE_RUNS][];

            lap = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            for (int i = 0; i < preparations; i++) {
                prepared[i] = scheme.prepare();
            }
            end(Step.OFF_LINE, preparations);
            for (int i = 0; i < ON_LINE_RUNS; i++) {
                signatures[i] = prepared[i % preparations].sign(messages[i]);
            }
            end(Step.ON_LINE, ON_LINE_RUNS);
            for (int i = 0; i < SAMPLE; i++) {
                if (!scheme.verifies(messages[i], signatures[i])) {
                    throw new IllegalStateException(title + ": a genuine signature was rejected");
                }
            }
            end(Step.VERIFYING, SAMPLE);
            signatureBytes = signatures[0].length;
        }

        private void end(Step step, int runs) {
            long now = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            micros(step).add((now - lap) / 1e3 / runs);
            lap = now;
        }
    }
}
