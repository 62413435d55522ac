package dev.sporf.prover;

import dev.sporf.prover.internal.node.ReplyBudget;
import dev.sporf.prover.internal.node.Routes;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Serves made-up routes as a prover does, so that a test can choose a reply's size and the budget. */
public final class Replies {
    private Replies() {}

    public static Function<EndpointCall, CompletableFuture<Reply>> of(Routes routes, ReplyBudget budget) {
        return call -> routes.answer(Routes.BASE, call).thenApply(reply -> new Reply(budget.admit(reply), budget));
    }
}
