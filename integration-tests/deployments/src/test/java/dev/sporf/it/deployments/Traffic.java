package dev.sporf.it.deployments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.Level;
import dev.sporf.attest.Policy;
import dev.sporf.attest.RejectedException;
import dev.sporf.attest.ResponseVerifier;
import dev.sporf.attest.SporfClient;
import dev.sporf.attest.VerifiedResponse;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/**
 * Steady requests from long-lived verifying clients, and forgeries between them. Closing it fails the test if a forgery
 * was accepted, a call hung, or a call failed with anything but an {@link IOException}.
 */
final class Traffic implements AutoCloseable {
    static final String ATTESTED = "ATTESTED";
    static final String NO_ANSWER = "no answer";

    private static final Duration TIMEOUT = Duration.ofSeconds(4);
    /** A call has several fetches, each with its own timeout. */
    private static final Duration HANG = TIMEOUT.multipliedBy(10);

    private static final int PAUSE_MILLIS = 150;
    private static final int SERVICE_STREAK = 8;

    private record Outcome(long began, String what) {}

    private final Policy policy;
    private final URI origin;
    private final SporfClient client;
    private final Forger forger;
    private final List<Thread> threads = new ArrayList<>();
    private final Queue<Outcome> outcomes = new ConcurrentLinkedQueue<>();
    private final Queue<Throwable> faults = new ConcurrentLinkedQueue<>();
    private final AtomicLong longestNanos = new AtomicLong();
    private volatile Duration clockError = Duration.ZERO;
    private volatile boolean closing;
    private long lastReport = System.nanoTime();

    Traffic(Policy policy, URI origin) {
        this.policy = policy;
        this.origin = origin;
        InstantSource clock = () -> Instant.now().plus(clockError);
        client = SporfClient.builder(policy)
                .httpClient(Deployments.HTTP)
                .clock(clock.withZone(ZoneOffset.UTC))
                .timeout(TIMEOUT)
                .build();
        forger = new Forger(
                ResponseVerifier.builder(policy)
                        .clock(clock.withZone(ZoneOffset.UTC))
                        .timeout(TIMEOUT)
                        .build(),
                origin);
        repeat(() -> visit("/shop/hello", "hello [0-9]+"));
        repeat(() -> visit("/shop/public", "hello [0-9]+"));
        repeat(() -> visit("/shop/stream", "data: one\n\ndata: two\n\n"));
        repeat(() -> {
            forger.tryNext();
            return null;
        });
    }

    Forger forger() {
        return forger;
    }

    /** Steps the clock of all these clients. */
    void setClock(Duration error) {
        clockError = error;
    }

    /** Waits for a call that begins from now on and ends so: {@link #NO_ANSWER}, or the name of a cause. */
    void awaitOutcome(Object what) {
        long start = System.nanoTime();
        Deployments.eventually().untilAsserted(() -> assertThat(since(start)).contains(what.toString()));
    }

    /** Waits until these clients get nothing but ATTESTED, tries a new client too, and prints what has happened. */
    void awaitService(String after) {
        long start = System.nanoTime();
        Deployments.eventually().untilAsserted(() -> {
            List<String> all = since(start);
            assertThat(all).as(after).hasSizeGreaterThanOrEqualTo(SERVICE_STREAK);
            assertThat(all.subList(all.size() - SERVICE_STREAK, all.size()))
                    .as(after)
                    .containsOnly(ATTESTED);
        });
        Map<String, Long> tally = since(lastReport).stream()
                .collect(Collectors.groupingBy(what -> what, TreeMap::new, Collectors.counting()));
        lastReport = System.nanoTime();
        System.out.printf("%s: good service after %.1f s; %s%n", after, (lastReport - start) / 1e9, tally);
        SporfClient newcomer =
                SporfClient.builder(policy).httpClient(Deployments.HTTP).build();
        Deployments.eventually()
                .ignoreException(RejectedException.class)
                .until(() -> newcomer.send(Deployments.get(origin.resolve("/shop/hello")), Level.ATTESTED)
                                .statusCode()
                        == 200);
    }

    @Override
    public void close() throws InterruptedException {
        closing = true;
        for (Thread thread : threads) {
            thread.join(HANG.toMillis());
            assertThat(thread.isAlive() ? thread.getStackTrace() : null)
                    .as("a call that hangs")
                    .isNull();
        }
        System.out.printf(
                "%d calls, %d forgeries refused, longest call %.1f s%n",
                outcomes.size(), forger.refused(), longestNanos.get() / 1e9);
        assertThat(faults).isEmpty();
        assertThat(Duration.ofNanos(longestNanos.get())).isLessThan(HANG);
        assertThat(forger.refused()).isPositive();
    }

    private List<String> since(long start) {
        return outcomes.stream()
                .filter(outcome -> outcome.began - start >= 0)
                .map(Outcome::what)
                .toList();
    }

    private boolean visit(String path, String expected) throws InterruptedException {
        long began = System.nanoTime();
        String what;
        try {
            VerifiedResponse<byte[]> response = client.send(Deployments.get(origin.resolve(path)));
            assertThat(new String(response.body(), UTF_8)).matches(expected);
            what = response.attested().get().level().name();
        } catch (RejectedException e) {
            what = e.reason().toString();
        } catch (IOException e) {
            what = NO_ANSWER;
        } catch (ExecutionException e) {
            assertThat(e).hasCauseInstanceOf(RejectedException.class);
            what = "SIGNED, then " + ((RejectedException) e.getCause()).reason();
        }
        return outcomes.add(new Outcome(began, what));
    }

    private void repeat(Callable<?> call) {
        Thread thread = new Thread(() -> {
            try {
                while (!closing) {
                    long began = System.nanoTime();
                    call.call();
                    longestNanos.accumulateAndGet(System.nanoTime() - began, Math::max);
                    Thread.sleep(PAUSE_MILLIS);
                }
            } catch (Exception | AssertionError e) {
                faults.add(e);
            }
        });
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }
}
