package dev.sporf.attest.internal.live;

import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.live.FollowUps.Waiter;
import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.ProofBundle;
import dev.sporf.attest.internal.wire.Ticket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Tickets that leave together when their owner says so, in place of {@link FollowUps}' timing. Not thread-safe. */
public final class HeldTickets {
    private final Map<Endpoint, List<Waiter>> held = new LinkedHashMap<>();
    private CompletableFuture<Boolean> sent = new CompletableFuture<>();

    /** The time in which {@code followUps} may ask again counts from {@link #send}, however long the ticket was held. */
    CompletableFuture<Answer> add(Endpoint endpoint, Ticket ticket, FollowUps followUps) {
        Waiter waiter = new Waiter(ticket.toString(), System.nanoTime(), new CompletableFuture<>());
        held.computeIfAbsent(endpoint, unused -> new ArrayList<>()).add(waiter);
        return sent.thenCompose(unused -> followUps.insist(endpoint, ticket, waiter.answer()));
    }

    /** Makes one request to each server for every 256 tickets, on the caller's thread. */
    public void send() {
        sent.complete(true);
        sent = new CompletableFuture<>();
        held.forEach((endpoint, waiters) -> {
            for (int from = 0; from < waiters.size(); from += ProofBundle.MAX_ANSWERS) {
                List<Waiter> batch = waiters.subList(from, Math.min(waiters.size(), from + ProofBundle.MAX_ANSWERS));
                try {
                    FollowUps.answer(endpoint, batch);
                } catch (Rejection e) {
                    batch.forEach(waiter -> waiter.answer().completeExceptionally(e));
                }
            }
        });
        held.clear();
    }
}
