package dev.sporf.prover.internal.server;

import dev.sporf.attest.internal.outgoing.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.Leaves;
import dev.sporf.attest.internal.wire.Run;
import dev.sporf.attest.internal.outgoing.SignatureBase;
import dev.sporf.attest.internal.wire.Ticket;
import dev.sporf.internal.hash.Salts;
import dev.sporf.prover.internal.ledger.Ledger;
import dev.sporf.prover.internal.ledger.Position;
import dev.sporf.prover.internal.signing.Lease;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A request thread's part of a proof: it chooses the form, signs, enters the leaf and writes the headers. */
final class ProofWriter {
    /** nginx allows 4 KB for all of a response's headers. */
    static final int MAX_LENGTH = 3072;

    private static final Base64.Encoder BASE64 = Base64.getEncoder();
    private static final String STATIC = "v=1, static";

    private record Signer(Lease lease, String proof) {}

    private final TicketIssuer tickets;
    private final String proofPath;
    private final Ledger ledger;
    private final RecentEpochs epochs;
    private final Counters counters;
    private final LongSupplier millis;
    private final Runnable demandQuote;

    /** Paths where the application streamed something else than the file. No more than there are static files. */
    private final Set<String> impostors = ConcurrentHashMap.newKeySet();

    ProofWriter(
            Run run,
            ServedSite site,
            Ledger ledger,
            RecentEpochs epochs,
            Counters counters,
            LongSupplier millis,
            Runnable demandQuote) {
        this.tickets = new TicketIssuer(run);
        this.proofPath = site.endpoint() + "proof/";
        this.ledger = ledger;
        this.epochs = epochs;
        this.counters = counters;
        this.millis = millis;
        this.demandQuote = demandQuote;
    }

    Map<String, String> prove(Exchange bare, byte[] bodyDigest, RequestHints hints) {
        Exchange exchange = bare.withDigest(bodyDigest);
        QuotedEpoch latest = epochs.latest();
        Id file = latest == null ? null : latest.files().leafOf(exchange, bodyDigest);
        if (file != null) {
            counters.staticFiles.increment();
            return headers(exchange, STATIC, proofPath + new Ticket.File(file));
        }
        Signer signer = signer(hints, latest);
        Map<String, String> signed = signer == null ? null : signed(exchange, hints, signer);
        return signed != null ? signed : followUpOnly(exchange, hints);
    }

    OpenProof open(Exchange exchange, long length, RequestHints hints) {
        QuotedEpoch latest = epochs.latest();
        Id file = latest == null || impostors.contains(exchange.path())
                ? null
                : latest.files().expectedLeafOf(exchange, length);
        return file != null ? openFile(exchange, file) : openStream(exchange, hints);
    }

    private @Nullable Signer signer(RequestHints hints, @Nullable QuotedEpoch latest) {
        QuotedEpoch held = epochs.held(hints.have());
        Lease lease = held == null ? null : held.keys().lease();
        if (held != null && lease != null) {
            return new Signer(lease, held.reference().proof(lease));
        }
        lease = latest == null ? null : latest.keys().lease();
        return latest == null || lease == null
                ? null
                : new Signer(lease, latest.whole().proof(lease));
    }

    /** Null if the headers would be too long, which takes RSA quotes, one-time keys and a long path together. */
    private @Nullable Map<String, String> signed(Exchange exchange, RequestHints hints, Signer signer) {
        Lease lease = signer.lease;
        String input = input(exchange, hints, lease.keyId());
        String proof = signer.proof;
        // The rest is of bounded length: five names, the digest, the signature and the ticket.
        if (proof.length() + input.length() + proofPath.length() + 90 + 54 + 102 + Ticket.MAX_LENGTH > MAX_LENGTH) {
            return null;
        }
        byte[] base = SignatureBase.of(exchange, input);
        byte[] salt = Salts.next();
        Map<String, String> headers = headers(exchange, proof, attestUrl(enter(base, salt), salt));
        headers.put(HeaderNames.SIGNATURE_INPUT, SignatureBase.LABEL + "=" + input);
        headers.put(HeaderNames.SIGNATURE, SignatureBase.LABEL + "=:" + BASE64.encodeToString(lease.sign(base)) + ":");
        counters.signed.increment();
        return headers;
    }

    private Map<String, String> followUpOnly(Exchange exchange, RequestHints hints) {
        String input = input(exchange, hints, null);
        byte[] salt = Salts.next();
        Position.Slot slot = enter(SignatureBase.of(exchange, input), salt);
        (slot.batch() == Position.DROPPED.batch() ? counters.unproved : counters.followUpOnly).increment();
        return headers(exchange, "v=1, input=" + input, attestUrl(slot, salt));
    }

    private OpenProof openStream(Exchange exchange, RequestHints hints) {
        String input = input(exchange, hints, null);
        // Refuses a value that cannot be covered now, while the caller can still leave the headers out.
        SignatureBase.of(exchange.withDigest(new byte[0]), input);
        byte[] salt = Salts.next();
        Position.Stream stream = ledger.openStream();
        Predicate<byte[]> finish = digest -> {
            byte[] leaf = Leaves.response(salt, SignatureBase.of(exchange.withDigest(digest), input));
            if (!ledger.endStream(stream, leaf, salt)) {
                return false;
            }
            demandQuote.run();
            counters.followUpOnly.increment();
            return true;
        };
        return new Open(
                headers(exchange, "v=1, input=" + input, attestUrl(stream, salt)),
                finish,
                () -> ledger.abandonStream(stream));
    }

    /** It gets no digest header, which would be wrong if the file changed on the way. Then it fails to verify. */
    private OpenProof openFile(Exchange exchange, Id leaf) {
        Predicate<byte[]> finish = digest -> {
            if (!Id.of(exchange.fileLeaf(digest)).equals(leaf)) {
                impostors.add(exchange.path());
                return false;
            }
            counters.staticFiles.increment();
            return true;
        };
        return new Open(headers(exchange, STATIC, proofPath + new Ticket.File(leaf)), finish, () -> {});
    }

    private Position.Slot enter(byte[] base, byte[] salt) {
        Position.Slot slot = ledger.add(Leaves.response(salt, base), salt);
        demandQuote.run();
        return slot;
    }

    private String input(Exchange exchange, RequestHints hints, @Nullable String keyId) {
        return SignatureBase.input(
                exchange,
                new SignatureBase.Parameters(millis.getAsLong() / 1000, keyId, hints.nonce(), hints.isPublic()));
    }

    private String attestUrl(Position position, byte[] salt) {
        return tickets.write(proofPath, position.toString(), salt);
    }

    private Map<String, String> headers(Exchange exchange, String proof, String attestUrl) {
        Map<String, String> headers = new LinkedHashMap<>();
        String field = exchange.digestField();
        String digest = field == null ? null : exchange.fields().get(field);
        if (digest != null) {
            headers.put(Exchange.CONTENT_DIGEST.equals(field) ? "Content-Digest" : "Unencoded-Digest", digest);
        }
        headers.put(HeaderNames.PROOF, proof);
        headers.put(HeaderNames.ATTEST_URL, attestUrl);
        return headers;
    }

    private final class Open implements OpenProof {
        private final Map<String, String> headers;
        private final Predicate<byte[]> finish;
        private final Runnable release;
        private final AtomicBoolean ended = new AtomicBoolean();

        Open(Map<String, String> headers, Predicate<byte[]> finish, Runnable release) {
            this.headers = headers;
            this.finish = finish;
            this.release = release;
        }

        @Override
        public Map<String, String> headers() {
            return headers;
        }

        @Override
        public boolean finish(byte[] sha256) {
            if (ended.getAndSet(true) || finish.test(sha256)) {
                return true;
            }
            counters.unproved.increment();
            return !STATIC.equals(headers.get(HeaderNames.PROOF));
        }

        @Override
        public void abandon() {
            if (!ended.getAndSet(true)) {
                release.run();
                counters.unproved.increment();
            }
        }
    }
}
