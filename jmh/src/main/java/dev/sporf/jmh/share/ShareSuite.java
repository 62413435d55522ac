package dev.sporf.jmh.share;

import dev.sporf.SigningKey;
import dev.sporf.jmh.jvm.Child;
import dev.sporf.jmh.report.BenchmarkSuite;
import dev.sporf.jmh.report.Figure;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * A gigabyte between processes: as plain HTTP, verified (I), and with proof of service (P). An origin, a provider and a
 * client each have a JVM, and all blocks come from the provider, with the default length and window. The run needs 2.2
 * GiB in {@code java.io.tmpdir}, whose disk bounds the rates.
 *
 * <p>Plain HTTP is one GET of the same file from the provider's Jetty, by the same HTTP client. The SHA-256 pass hashes
 * as many bytes in memory, on four threads as a download does. Each download is flushed to the disk, and a sample of
 * each block is compared with its source outside the timing. CPU is the user and system time of all three processes.
 *
 * <p>A round does each task once, when the processes are idle, and a ratio compares tasks of one round. Warm-up moves a
 * smaller object in 16 KiB blocks, so that the code for each request is compiled too. The quick form moves 128 MiB
 * after less warm-up, so compilation still weighs on its CPU figures.
 */
public final class ShareSuite implements BenchmarkSuite {
    private static final int MIB = 1 << 20;
    private static final Duration MAX_SETTLING = Duration.ofSeconds(5);

    private record Cost(double seconds, double cpuSeconds) {}

    private record Round(Cost plain, double hashCpuSeconds, Cost integrity, Cost proved) {}

    @Override
    public List<Figure> run(boolean quick) throws Exception {
        Path folder = Files.createTempDirectory("sporf-share");
        try {
            int mib = quick ? 128 : 1024;
            for (String role : List.of("origin", "provider", "client")) {
                SigningKey.generate(folder.resolve(role + ".key"));
            }
            Path shared = Files.createDirectory(folder.resolve("shared"));
            create(shared, "warm", quick ? 16 : 32);
            create(shared, "full", mib);
            return figures(measure(folder, quick), mib);
        } finally {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    private static List<Round> measure(Path folder, boolean quick) throws IOException, InterruptedException {
        try (Child origin = start("origin", folder.toString())) {
            String url = origin.answer();
            try (Child provider = start("provider", folder.toString(), url);
                    Child client = start("client", folder.toString(), url, provider.answer())) {
                System.err.println("share: the provider is listed");
                Race race = new Race(folder, client, List.of(origin, provider, client));
                race.warmUp(quick ? 1 : 2);
                System.err.println("share: warmed up");
                List<Round> rounds = new ArrayList<>();
                while (rounds.size() < 3) {
                    rounds.add(race.round());
                    System.err.println("share: round " + rounds.size());
                }
                // The provider earns an object's size from one recipient, however often that one asks.
                Path shared = folder.resolve("shared");
                long due = Files.size(shared.resolve("full-P"));
                if (Long.parseLong(origin.ask("credit")) != due) {
                    throw new IllegalStateException("the provider was not credited with " + due + " bytes");
                }
                return rounds;
            }
        }
    }

    private record Race(Path folder, Child client, List<Child> all) {
        /** Untimed, so no task waits for the compilers. I comes most often: they weigh most on its CPU figure. */
        void warmUp(int passes) throws IOException {
            for (int pass = 0; pass < passes; pass++) {
                for (String task : List.of("P", "I", "plain", "I", "hash", "I", "plain")) {
                    client.ask(task + " warm");
                    Files.deleteIfExists(folder.resolve("download"));
                }
            }
        }

        /** Half of the hashing comes before I and half after, since the host's speed drifts. */
        Round round() throws IOException, InterruptedException {
            Cost plain = download("plain");
            double hash = time("hash").cpuSeconds;
            Cost integrity = download("I");
            hash += time("hash").cpuSeconds;
            return new Round(plain, hash, integrity, download("P"));
        }

        Cost download(String task) throws IOException, InterruptedException {
            Cost cost = time(task);
            Path file = folder.resolve("download");
            if (!sample(file).equals(sample(folder.resolve("shared").resolve("full-I")))) {
                throw new IllegalStateException("the " + task + " download differs from its source");
            }
            Files.delete(file);
            return cost;
        }

        private Cost time(String task) throws IOException, InterruptedException {
            double cpu = settle();
            long start = System.nanoTime();
            client.ask(task + " full");
            return new Cost((System.nanoTime() - start) / 1e9, cpuSeconds() - cpu);
        }

        /** Lets the compilers finish what the task before gave them, and returns the CPU time then. */
        private double settle() throws InterruptedException {
            long deadline = System.nanoTime() + MAX_SETTLING.toNanos();
            double before;
            double now = cpuSeconds();
            do {
                before = now;
                Thread.sleep(100);
                now = cpuSeconds();
            } while (now - before > 0.025 && System.nanoTime() - deadline < 0);
            return now;
        }

        private double cpuSeconds() {
            return all.stream().mapToDouble(Child::cpuSeconds).sum();
        }
    }

    /** The last 4 KiB of each of a file's blocks. */
    private static ByteBuffer sample(Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            ByteBuffer sample = ByteBuffer.allocate((int) (file.size() / MIB) * 4096);
            for (long end = MIB; end <= file.size(); end += MIB) {
                file.read(sample.limit(sample.position() + 4096), end - 4096);
            }
            return sample.flip();
        }
    }

    private static List<Figure> figures(List<Round> rounds, int mib) {
        double gigabytes = (double) mib * MIB / 1e9;
        return List.of(
                figure(
                        "CPU of I, over plain HTTP plus one SHA-256 pass",
                        "",
                        rounds,
                        r -> r.integrity.cpuSeconds / (r.plain.cpuSeconds + r.hashCpuSeconds)),
                figure("Rate of P, over I's", "", rounds, r -> r.integrity.seconds / r.proved.seconds),
                figure("Plain HTTP, rate", "MB/s", rounds, r -> 1000 * gigabytes / r.plain.seconds),
                figure("I, rate", "MB/s", rounds, r -> 1000 * gigabytes / r.integrity.seconds),
                figure("P, rate", "MB/s", rounds, r -> 1000 * gigabytes / r.proved.seconds),
                figure("Plain HTTP, CPU", "s/GB", rounds, r -> r.plain.cpuSeconds / gigabytes),
                figure("One SHA-256 pass, CPU", "s/GB", rounds, r -> r.hashCpuSeconds / gigabytes),
                figure("I, CPU", "s/GB", rounds, r -> r.integrity.cpuSeconds / gigabytes),
                figure("P, CPU", "s/GB", rounds, r -> r.proved.cpuSeconds / gigabytes));
    }

    private static Figure figure(String title, String unit, List<Round> rounds, ToDoubleFunction<Round> value) {
        return Figure.of(title, unit, rounds.stream().mapToDouble(value).toArray());
    }

    /** One file of random bytes, under a name for each mode. */
    private static void create(Path shared, String size, int mib) throws IOException {
        SplittableRandom random = new SplittableRandom(mib);
        byte[] block = new byte[MIB];
        Path file = shared.resolve(size + "-I");
        try (FileOutputStream out = new FileOutputStream(file.toFile())) {
            for (int i = 0; i < mib; i++) {
                random.nextBytes(block);
                out.write(block);
            }
            out.getFD().sync();
        }
        Files.createLink(shared.resolve(size + "-P"), file);
    }

    private static Child start(String... arguments) throws IOException {
        return new Child(ShareProcess.class, List.of("-Xmx128m"), arguments);
    }
}
