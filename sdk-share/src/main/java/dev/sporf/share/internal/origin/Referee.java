package dev.sporf.share.internal.origin;

import dev.sporf.KeyId;
import dev.sporf.VerifyingKey;
import dev.sporf.share.internal.crypto.BlockLock;
import dev.sporf.share.internal.wire.Ack;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Signed;
import java.io.IOException;
import java.nio.channels.SeekableByteChannel;
import java.util.Optional;

/** Judges proofs of service. A proof costs one signature check, and one window of blocks locked again. */
record Referee(OriginSettings settings, Catalog catalog, CreditLedger ledger) {
    /** Credits the provider who presents a proof, and returns the bytes that are new. */
    long credit(Catalog.Published object, byte[] proof, KeyId provider) throws IOException {
        Ack ack = signedByClient(object, proof);
        if (!ack.provider().equals(provider)) {
            throw Failure.Code.BAD_PROOF.because("the acknowledgment is for another provider");
        }
        if (ledger.due(ack, object.manifest().size()) == 0) {
            return 0;
        }
        checkReceipts(object, ack);
        return ledger.credit(ack, object.manifest().size());
    }

    /**
     * Returns the key of the newest block that a recipient acknowledges. The provider is credited as if it
     * had brought the acknowledgment itself, so this is no way to get a key without giving a proof.
     */
    byte[] recover(Catalog.Published object, byte[] proof, KeyId recipient) throws IOException {
        Ack ack = signedByClient(object, proof);
        if (!ack.recipient().equals(recipient)) {
            throw Failure.Code.BAD_PROOF.because("the acknowledgment is another recipient's");
        }
        if (!isClient(object, ack.provider())) {
            throw Failure.Code.BAD_PROOF.because("the provider is not a client of this object");
        }
        if (!ledger.takeRecovery(ack)) {
            throw Failure.Code.DENIED.because("a withheld key is given once for each provider");
        }
        checkReceipts(object, ack);
        ledger.credit(ack, object.manifest().size());
        return key(object, ack, ack.newest());
    }

    private Ack signedByClient(Catalog.Published object, byte[] proof) throws Failure {
        Signed signed = Signed.parse("acknowledgment", proof);
        Ack ack = Ack.parse(signed.body(), object.manifest());
        if (ack.provider().equals(ack.recipient())) {
            throw Failure.Code.BAD_PROOF.because("a provider earns nothing by serving itself");
        }
        VerifyingKey recipient = client(object, ack.recipient())
                .orElseThrow(() -> Failure.Code.BAD_PROOF.because("the recipient is not a client of this object"));
        signed.verified(Signed.Kind.ACK, recipient);
        return ack;
    }

    private boolean isClient(Catalog.Published object, KeyId id) {
        return client(object, id).isPresent();
    }

    private Optional<VerifyingKey> client(Catalog.Published object, KeyId id) {
        return settings.find(settings.clients(), id, object.manifest().name());
    }

    private void checkReceipts(Catalog.Published object, Ack ack) throws IOException {
        try (SeekableByteChannel file = catalog.open(object)) {
            for (Ack.Receipt receipt : ack.receipts()) {
                receipt.check(file, object.manifest(), key(object, ack, receipt));
            }
        }
    }

    private static byte[] key(Catalog.Published object, Ack ack, Ack.Receipt receipt) {
        byte[] secret = BlockLock.providerSecret(object.record().secret(), ack.provider());
        return BlockLock.key(secret, ack.recipient(), ack.session(), receipt.index());
    }
}
