package dev.sporf.prover.internal.ledger;

import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.Run;
import dev.sporf.attest.internal.wire.Statement;
import dev.sporf.attest.internal.wire.TreeHead;

/** Plays the epoch loop's part, with no TPM. */
public final class Ledgers {
    private static final Run RUN = new Run(Id.random(16), Id.random(16), Id.random(8));

    private Ledgers() {}

    public static Ledger.Sealed quote(Ledger ledger) {
        Ledger.Sealed sealed = ledger.seal();
        ledger.retain(epoch(sealed));
        return sealed;
    }

    public static Epoch epoch(Ledger.Sealed sealed) {
        Statement statement =
                new Statement.Web(RUN, sealed.sequence(), 0, null, TreeHead.EMPTY, sealed.responses(), TreeHead.EMPTY);
        return new Epoch(statement, new byte[0], new byte[0], 0, 0, null);
    }
}
