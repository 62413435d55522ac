package dev.sporf.attest.internal.verify;

import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.ProofBundle;
import dev.sporf.attest.internal.wire.Ticket;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Gathers tickets into batches. A lane has at most two requests under way, and tickets that arrive meanwhile leave
 * together, so a waiting response holds no thread. Static files have their own lane, since they wait for no quote.
 * Futures complete on the lane's thread.
 */
final class FollowUps {
    private static final int MAX_WAITING = 16_384;
    private static final int MAX_SENDERS = 2;
    private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private record LaneName(Endpoint endpoint, boolean isStatic) {}

    record Waiter(String ticket, long since, CompletableFuture<Answer> answer) {}

    private static final class Lane {
        final Queue<Waiter> waiting = new ArrayDeque<>();
        int senders;
    }

    /** Only lanes with a sender. Guarded by this, as are their contents. */
    private final Map<LaneName, Lane> lanes = new HashMap<>();

    /** The answer, or a {@link Rejection}. */
    CompletableFuture<Answer> ask(Endpoint endpoint, Ticket ticket) {
        return insist(endpoint, ticket, enqueue(endpoint, ticket));
    }

    /** Asks again for as long as the answer is "not yet" and {@link Retries} remain. */
    CompletableFuture<Answer> insist(Endpoint endpoint, Ticket ticket, CompletableFuture<Answer> first) {
        return insist(endpoint, ticket, first, Retries.within(endpoint.network().timeout()));
    }

    private CompletableFuture<Answer> insist(
            Endpoint endpoint, Ticket ticket, CompletableFuture<Answer> asked, Retries retries) {
        return asked.thenCompose(answer -> {
            if (answer != Answer.Missing.NOT_YET || !retries.remain()) {
                return asked;
            }
            Executor afterPause =
                    CompletableFuture.delayedExecutor(Retries.pauseNanos(), TimeUnit.NANOSECONDS, Workers.POOL);
            return asked.thenComposeAsync(
                    unused -> insist(endpoint, ticket, enqueue(endpoint, ticket), retries.next()), afterPause);
        });
    }

    private synchronized CompletableFuture<Answer> enqueue(Endpoint endpoint, Ticket ticket) {
        LaneName name = new LaneName(endpoint, ticket instanceof Ticket.File);
        Lane lane = lanes.computeIfAbsent(name, unused -> new Lane());
        if (lane.waiting.size() >= MAX_WAITING) {
            return CompletableFuture.failedFuture(
                    Reason.PROOF_UNAVAILABLE.because(MAX_WAITING + " responses already wait for this server's proofs"));
        }
        Waiter waiter = new Waiter(ticket.toString(), System.nanoTime(), new CompletableFuture<>());
        // If others wait already, a sender is on its way to them.
        if (lane.waiting.isEmpty() && lane.senders < MAX_SENDERS) {
            Workers.POOL.execute(() -> drain(name, lane));
            lane.senders++;
        }
        lane.waiting.add(waiter);
        return waiter.answer();
    }

    private void drain(LaneName name, Lane lane) {
        LockSupport.parkNanos(LINGER_NANOS);
        for (List<Waiter> batch = take(name, lane); !batch.isEmpty(); batch = take(name, lane)) {
            try {
                send(name.endpoint(), batch);
            } catch (Rejection | RuntimeException | Error e) {
                batch.forEach(waiter -> waiter.answer().completeExceptionally(e));
            }
        }
    }

    /** The next batch. An empty one retires the sender. */
    private synchronized List<Waiter> take(LaneName name, Lane lane) {
        List<Waiter> batch = new ArrayList<>();
        while (batch.size() < ProofBundle.MAX_ANSWERS && !lane.waiting.isEmpty()) {
            batch.add(lane.waiting.remove());
        }
        if (batch.isEmpty() && --lane.senders == 0) {
            lanes.remove(name);
        }
        return batch;
    }

    private static void send(Endpoint endpoint, List<Waiter> batch) throws Rejection {
        long queued = System.nanoTime() - batch.get(batch.size() - 1).since();
        Reason.PROOF_UNAVAILABLE.unless(
                queued < 2 * endpoint.network().timeout().toNanos(), "the server is too slow for the waiting proofs");
        answer(endpoint, batch);
    }

    static void answer(Endpoint endpoint, List<Waiter> batch) throws Rejection {
        List<String> tickets = batch.stream().map(Waiter::ticket).distinct().toList();
        List<Answer> answers = endpoint.proofs(tickets);
        batch.forEach(waiter -> waiter.answer().complete(answers.get(tickets.indexOf(waiter.ticket()))));
    }
}
