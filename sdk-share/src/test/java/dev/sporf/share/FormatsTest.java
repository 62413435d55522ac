package dev.sporf.share;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import dev.sporf.share.internal.crypto.BlockLock;
import dev.sporf.share.internal.crypto.ContentCipher;
import dev.sporf.share.internal.crypto.Fingerprint;
import dev.sporf.share.internal.crypto.Mailbox;
import dev.sporf.share.internal.crypto.Secrets;
import dev.sporf.share.internal.origin.LedgerEntry;
import dev.sporf.share.internal.origin.ObjectRecord;
import dev.sporf.share.internal.peer.Terms;
import dev.sporf.share.internal.wire.AccessTicket;
import dev.sporf.share.internal.wire.Ack;
import dev.sporf.share.internal.wire.BlockHashes;
import dev.sporf.share.internal.wire.Call;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Manifest;
import dev.sporf.share.internal.wire.Offer;
import dev.sporf.share.internal.wire.Op;
import dev.sporf.share.internal.wire.Signed;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import javax.crypto.AEADBadTagException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The committed samples of version 1 still verify, and no damaged copy does. */
class FormatsTest {
    private final Properties samples = new Properties();
    private final byte[] content = new byte[4100];

    private interface Reader {
        Object read(byte[] bytes) throws IOException;
    }

    @BeforeEach
    void load() throws IOException {
        try (InputStream in =
                Files.newInputStream(Path.of(System.getProperty("sporf.root"), "conformance", "share.txt"))) {
            samples.load(in);
        }
        for (int i = 0; i < content.length; i++) {
            content[i] = (byte) (i % 251);
        }
    }

    @Test
    void aConfidentialObject() throws Exception {
        Terms terms = terms(sample("C.offer"), "C", "recipient");
        Manifest manifest = terms.offer().manifest();
        assertThat(manifest.id()).isEqualTo(sample("C.id"));
        assertThat(terms.secret()).isEqualTo(sample("C.key"));
        assertThat(BlockHashes.verified(manifest, sample("C.leaves")).matches(0, sample("C.stored"), 1024))
                .isTrue();
        assertThat(ObjectRecord.parse(sample("C.record")).secret()).isEqualTo(terms.secret());

        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        ContentCipher.decrypt(terms.secret(), new ByteArrayInputStream(sample("C.stored")), content.length, plain);
        assertThat(plain.toByteArray()).isEqualTo(content);
        InputStream damaged = new ByteArrayInputStream(Site.flipped(sample("C.stored")));
        assertThatThrownBy(() -> ContentCipher.decrypt(terms.secret(), damaged, content.length, plain))
                .isInstanceOf(AEADBadTagException.class);
    }

    @Test
    void aProofOfService() throws Exception {
        Terms terms = terms(sample("P.offer"), "P", "provider");
        assertThat(BlockLock.providerSecret(
                        ObjectRecord.parse(sample("P.record")).secret(),
                        key("provider").id()))
                .isEqualTo(terms.secret())
                .isEqualTo(sample("P.provider-secret"));
        Call call = call(sample("P.call"));
        assertThat(call.op()).isEqualTo(Op.LOCKED_BLOCK);
        assertThat(AccessTicket.verified(call.claimedCaller().credential(), key("origin"))
                        .holder())
                .isEqualTo(key("recipient"));

        Ack ack = ack(sample("P.ack"));
        Ack.Receipt receipt = ack.newest();
        byte[] key = BlockLock.key(terms.secret(), ack.recipient(), ack.session(), receipt.index());
        assertThat(key).isEqualTo(sample("P.block-key"));
        byte[] block = sample("P.locked-block");
        Fingerprint fingerprint = new Fingerprint(receipt.key());
        fingerprint.update(block, block.length);
        assertThat(fingerprint.finish()).isEqualTo(receipt.fingerprint());
        new BlockLock(key).apply(block, block.length);
        assertThat(block).isEqualTo(Arrays.copyOfRange(content, 2048, 3072));
        assertThat(Secrets.derive(sample("confirm.token"), "confirm", sample("confirm.nonce")))
                .isEqualTo(sample("confirm.answer"));
    }

    @Test
    void aLedgerLosesOnlyATornLastEntry() throws Exception {
        byte[] ledger = sample("ledger");
        assertThat(entries(ledger)).extracting(LedgerEntry::recovery).containsExactly(true, false);
        assertThat(entries(ledger)).extracting(LedgerEntry::bytes).containsExactly(0L, 3072L);
        assertThat(entries(Arrays.copyOf(ledger, ledger.length - 1))).hasSize(1);
        for (int at = 0; at < ledger.length; at++) {
            byte[] damaged = ledger.clone();
            damaged[at] ^= 4;
            assertThatThrownBy(() -> entries(damaged)).isInstanceOf(Failure.class);
        }
    }

    @Test
    void noMutantOfASignedMessageIsAccepted() throws Exception {
        assertThat(accepted(sample("C.offer"), bytes -> terms(bytes, "C", "recipient")))
                .isEmpty();
        assertThat(accepted(sample("P.call"), this::call)).isEmpty();
        assertThat(accepted(sample("P.ack"), this::ack)).isEmpty();
        byte[] ticket = call(sample("P.call")).claimedCaller().credential();
        assertThat(accepted(ticket, bytes -> AccessTicket.verified(bytes, key("origin"))))
                .isEmpty();
    }

    /** Behind the signatures: a mutant is refused with a cause, or is exactly what its value encodes to. */
    @Test
    void everyParserIsStrict() throws Exception {
        Offer offer = terms(sample("C.offer"), "C", "recipient").offer();
        assertThat(offer.providers()).hasSize(1);
        assertCanonical(offer.encode(), bytes -> Offer.parse(bytes).encode());
        assertCanonical(
                offer.manifest().encode(), bytes -> Manifest.parse(bytes).encode());
        assertCanonical(sample("P.call"), bytes -> Call.parse(bytes).signed().encode());
        Manifest proved = ObjectRecord.parse(sample("P.record")).manifest();
        assertCanonical(
                ack(sample("P.ack")).encode(), bytes -> Ack.parse(bytes, proved).encode());

        SigningKey origin = SigningKey.generate();
        assertCanonical(
                Signed.parse("ticket", offer.ticket()).body(),
                bytes -> AccessTicket.verified(
                                Signed.by(origin, Signed.Kind.TICKET, bytes).encode(), origin.verifyingKey())
                        .encode());

        // Only the stamp is unchecked, and a wrong one just has the file read again.
        String stamp = ObjectRecord.parse(sample("P.record")).stamp();
        for (byte[] mutant : accepted(sample("P.record"), ObjectRecord::parse)) {
            assertThat(ObjectRecord.parse(mutant).stamp()).isNotEqualTo(stamp);
        }
    }

    @Test
    void anotherVersionIsNamed() throws Exception {
        byte[] manifest = ObjectRecord.parse(sample("P.record")).manifest().encode();
        manifest[0] = 2;
        assertThatThrownBy(() -> Manifest.parse(manifest))
                .hasMessage("malformed manifest: it has the unknown version 2");
    }

    private static void assertCanonical(byte[] good, Reader roundTrip) throws IOException {
        for (byte[] mutant : accepted(good, roundTrip)) {
            assertThat(roundTrip.read(mutant)).isEqualTo(mutant);
        }
    }

    /** The mutants that the reader takes. It may throw nothing but a {@link Failure}. */
    private static List<byte[]> accepted(byte[] good, Reader reader) throws IOException {
        assertThat(reader.read(good)).isNotNull();
        Random random = new Random(9);
        List<byte[]> accepted = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            byte[] mutant = Arrays.copyOf(good, i % 5 == 0 ? random.nextInt(good.length + 20) : good.length);
            if (mutant.length == good.length) {
                mutant[random.nextInt(good.length)] ^= (byte) (1 + random.nextInt(255));
            }
            try {
                reader.read(mutant);
                accepted.add(mutant);
            } catch (Failure e) {
                assertThat(e.getMessage()).isNotBlank();
            }
        }
        return accepted;
    }

    private Terms terms(byte[] offer, String name, String client) throws Failure {
        return Terms.verified(
                offer,
                key("origin"),
                "/share/" + name,
                new Mailbox(sample("mailbox-seed")),
                key(client).id(),
                0);
    }

    private Call call(byte[] bytes) throws Failure {
        Call call = Call.parse(bytes);
        call.signed().verified(Signed.Kind.CALL, key("recipient"));
        return call;
    }

    private Ack ack(byte[] bytes) throws Failure {
        byte[] body = Signed.parse("ack", bytes).verified(Signed.Kind.ACK, key("recipient"));
        return Ack.parse(body, ObjectRecord.parse(sample("P.record")).manifest());
    }

    private static List<LedgerEntry> entries(byte[] ledger) throws IOException {
        List<LedgerEntry> entries = new ArrayList<>();
        LedgerEntry.readAll(new ByteArrayInputStream(ledger), entries::add);
        return entries;
    }

    private VerifyingKey key(String name) {
        return VerifyingKey.fromDer(sample(name));
    }

    private byte[] sample(String name) {
        return HexFormat.of().parseHex(samples.getProperty(name));
    }
}
