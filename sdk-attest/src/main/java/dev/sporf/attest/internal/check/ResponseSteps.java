package dev.sporf.attest.internal.check;

import static dev.sporf.attest.Cause.BAD_POLICY;
import static dev.sporf.attest.Cause.BAD_SIGNATURE;
import static dev.sporf.attest.Cause.BODY_CHANGED;
import static dev.sporf.attest.Cause.MALFORMED;
import static dev.sporf.attest.Cause.NO_PROOF;
import static dev.sporf.attest.Cause.PROOF_UNAVAILABLE;
import static dev.sporf.attest.Cause.STALE;
import static dev.sporf.attest.Cause.UNKNOWN_SERVER;
import static dev.sporf.attest.Cause.WRONG_REQUEST;
import static dev.sporf.attest.internal.check.Rejection.require;

import dev.sporf.attest.internal.check.ReceivedProof.KeyProof;
import dev.sporf.attest.internal.check.Rejection.Suspect;
import dev.sporf.attest.internal.policy.ApprovedSoftware;
import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Answer.Inclusion;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.outgoing.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import dev.sporf.attest.internal.wire.Leaves;
import dev.sporf.attest.internal.outgoing.SignatureBase;
import dev.sporf.attest.internal.outgoing.SignatureBase.Parameters;
import dev.sporf.attest.internal.wire.Statement;
import dev.sporf.attest.internal.wire.Ticket;
import dev.sporf.attest.internal.wire.TreeHead;
import dev.sporf.internal.codec.FormatException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.greenbytes.http.sfv.InnerList;
import org.jspecify.annotations.Nullable;

/**
 * The steps of docs/formats/responses.md under one policy and at one time, in that page's order and with its numbers.
 * A live response goes through {@link #screen}, {@link #bind}, {@link #signed}, {@link #included} and
 * {@link #attested}, as its headers, its body and its follow-up proof arrive. The policy and the clock may change
 * meanwhile, so the later stages repeat the steps that rest on them. Evidence goes through {@link #saved}.
 */
public record ResponseSteps(PolicyInForce policy, Timing timing) {
    /** A response that has passed step 15: {@code epoch} covers it, and has yet to be judged. */
    public record IncludedResponse(BoundResponse bound, Optional<GoodEpoch> signed, Epoch epoch) {}

    private static final int PARTIAL_CONTENT = 206;
    private static final byte[] EMPTY_BODY = Bytes.sha256();

    /** Steps 1 to 5, which need no body. */
    public ReceivedProof screen(ReceivedResponse response) throws Rejection {
        admit(response.request().origin());
        ReceivedProof proof = readProof(response);
        entriesFor(proof);
        return proof;
    }

    /** Steps 6 and 7, which need no policy. */
    public static BoundResponse bind(ReceivedProof proof, byte[] bodySha256) throws Rejection {
        checkDigest(proof, bodySha256);
        return proof.ticket() instanceof Ticket.Response ticket
                ? checkSignature(proof, ticket, bodySha256)
                : checkStaticFile(proof, bodySha256);
    }

    /** Steps 8 to 12. Empty unless the response has the signed form. */
    public Optional<GoodEpoch> signed(BoundResponse bound, Appraisals appraisals) throws Rejection, Missing {
        List<ApprovedSoftware> entries = readmit(bound);
        checkRequest(bound);
        KeyProof key = bound.proof().key();
        if (key == null) {
            return Optional.empty();
        }
        Epoch epoch = signingEpoch(bound, key);
        checkKey(bound, key, epoch);
        return Optional.of(checkEpoch(epoch, entries, appraisals));
    }

    /** Steps 13 to 15, which need no policy. {@code signed} is what {@link #signed} gave. */
    public static IncludedResponse included(BoundResponse bound, Optional<GoodEpoch> signed, Answer answer)
            throws Rejection {
        Inclusion inclusion = checkAnswer(bound, answer);
        Statement.Web statement = webStatement(bound, inclusion.epoch());
        if (signed.isPresent()) {
            checkStartUp(signed.get().epoch(), inclusion.epoch());
        }
        checkInclusion(bound, statement, inclusion);
        return new IncludedResponse(bound, signed, inclusion.epoch());
    }

    /** Step 16. */
    public GoodEpoch attested(IncludedResponse included, Appraisals appraisals) throws Rejection, Missing {
        GoodEpoch good = checkEpoch(included.epoch(), readmit(included.bound()), appraisals);
        return included.signed().map(good::restingOn).orElse(good);
    }

    /** The steps that hold at any later time: all but 8 and 10 to 12, judged at the attested time. */
    public static GoodEpoch saved(
            PolicyInForce policy, ReceivedResponse response, byte[] bodySha256, Inclusion answer, NodeRecords records)
            throws Rejection, Missing {
        Instant time = Instant.ofEpochMilli(answer.epoch().statement().time());
        ResponseSteps steps = new ResponseSteps(policy, Timing.saved(time));
        BoundResponse bound = bind(steps.screen(response), bodySha256);
        steps.checkRequest(bound);
        return steps.attested(
                included(bound, Optional.empty(), answer),
                (epoch, entries) -> AppraisalSteps.appraise(epoch, entries, records, time));
    }

    /** Steps 1, 2, 5 and 8, by this policy and these times. */
    private List<ApprovedSoftware> readmit(BoundResponse bound) throws Rejection {
        admit(bound.response().request().origin());
        List<ApprovedSoftware> entries = entriesFor(bound.proof());
        checkCreated(bound);
        return entries;
    }

    /** Steps 1 and 2, which need no response. */
    public void admit(WebOrigin origin) throws Rejection {
        if (policy.file().isExpiredAt(timing.arrival())) {
            throw new Rejection(
                    BAD_POLICY, "the policy expired at " + policy.file().expires());
        }
        if (policy.entries(entry -> entry.serves(origin)).isEmpty()) {
            throw new Rejection(UNKNOWN_SERVER, "the policy does not list " + origin);
        }
    }

    /** Steps 3 and 4. */
    public static ReceivedProof readProof(ReceivedResponse response) throws Rejection {
        String url = response.field(HeaderNames.ATTEST_URL);
        if (url == null || response.field(HeaderNames.PROOF) == null) {
            throw new Rejection(NO_PROOF, "status " + response.status());
        }
        return Rejection.parsing(() -> ReceivedProof.parse(response, url));
    }

    /** Step 5: the entries that count from here on. */
    private List<ApprovedSoftware> entriesFor(ReceivedProof proof) throws Rejection {
        WebOrigin origin = proof.response().request().origin();
        String folder = proof.proofFolder();
        List<ApprovedSoftware> entries =
                policy.entries(entry -> entry.serves(origin) && folder.equals(entry.endpoint() + ReceivedProof.FOLDER));
        if (entries.isEmpty()) {
            throw new Rejection(UNKNOWN_SERVER, "X-Attest-URL is under " + folder + ", not the policy's endpoint");
        }
        return entries;
    }

    /** Step 6. */
    private static void checkDigest(ReceivedProof proof, byte[] bodySha256) throws Rejection {
        require(
                proof.response().exchange().digestField() != null || Arrays.equals(bodySha256, EMPTY_BODY),
                BODY_CHANGED,
                "the answer to HEAD has a body");
        require(
                proof.digest() == null || Arrays.equals(proof.digest(), bodySha256),
                BODY_CHANGED,
                "the body does not match its digest");
    }

    /** Step 7. */
    private static BoundResponse checkSignature(ReceivedProof proof, Ticket.Response ticket, byte[] bodySha256)
            throws Rejection {
        Exchange sent = proof.response().exchange();
        Exchange exchange = proof.digest() == null ? sent.withDigest(bodySha256) : sent;
        InnerList input = proof.input();
        Parameters parameters = proof.parameters();
        if (input == null || parameters == null) {
            throw new Rejection(BAD_SIGNATURE, "the signature's components or its time are missing");
        }
        // An exchange allows one list only, so whatever is missing, extra or out of order shows here.
        String expected = SignatureBase.input(exchange, parameters);
        require(
                expected.equals(input.serialize()),
                BAD_SIGNATURE,
                "the components and parameters are not those that this response needs");
        byte[] base = Rejection.parsing(() -> SignatureBase.of(exchange, expected));
        if (proof.key() == null) {
            require(!proof.mentionsSignature(), BAD_SIGNATURE, "a follow-up-only response has a signature");
        } else {
            require(!proof.lacksDigest(), BAD_SIGNATURE, "a signed response lacks its digest");
            byte[] signature = proof.signature();
            require(
                    signature != null
                            && signature.length == Ed25519.SIGNATURE_SIZE
                            && Ed25519.verify(signature, 0, publicKey(parameters), 0, base, 0, base.length),
                    BAD_SIGNATURE,
                    "the signature does not match this request and response");
        }
        return new BoundResponse(proof, Leaves.response(ticket.salt(), base), parameters);
    }

    /** A static file's checks, in place of step 7. */
    private static BoundResponse checkStaticFile(ReceivedProof proof, byte[] bodySha256) throws Rejection {
        Exchange exchange = proof.response().exchange();
        require(
                exchange.method().equals("GET") && exchange.status() == 200,
                WRONG_REQUEST,
                "a static file's proof is for GET and 200 only");
        require(
                !proof.mentionsSignature() && !exchange.hasFieldsBeyondContentType(),
                BAD_SIGNATURE,
                "a static file has a header field that its proof does not cover");
        String type = exchange.fields().getOrDefault(Exchange.CONTENT_TYPE, "");
        require(
                Math.max(type.length(), exchange.path().length()) <= 0xFFFF
                        && type.chars().allMatch(c -> c <= 0xFF),
                MALFORMED,
                "the path or the content type does not fit a static file's leaf");
        byte[] leaf = exchange.fileLeaf(bodySha256);
        require(
                proof.ticket() instanceof Ticket.File file
                        && Arrays.equals(file.leaf().bytes(), leaf),
                proof.lacksDigest() ? BODY_CHANGED : WRONG_REQUEST,
                "the ticket is for another file, address or content type");
        return new BoundResponse(proof, leaf, null);
    }

    /** Step 8. */
    private void checkCreated(BoundResponse bound) throws Rejection {
        Parameters parameters = bound.parameters();
        if (parameters != null && isTooOld(parameters.created() * 1000)) {
            throw stale(
                    "the response was made " + (timing.arrival().getEpochSecond() - parameters.created()) + " s ago");
        }
    }

    /** Step 9. */
    private void checkRequest(BoundResponse bound) throws Rejection {
        SentRequest request = bound.response().request();
        Parameters parameters = bound.parameters();
        if (parameters != null && parameters.isPublic()) {
            require(request.method().equals("GET"), WRONG_REQUEST, "a public answer is good for GET only");
        } else if (parameters != null) {
            require(
                    request.nonce() != null && request.nonce().equals(parameters.nonce()),
                    WRONG_REQUEST,
                    "the response does not carry this request's nonce");
        }
        // No proof covers the request's fields, so anyone on the path can add a Range.
        require(
                bound.response().status() != PARTIAL_CONTENT || request.hasRange() || !timing.isLive(),
                WRONG_REQUEST,
                "the response is a slice (206), and the request asked for no range");
    }

    /** Step 10. */
    private static Epoch signingEpoch(BoundResponse bound, KeyProof key) throws Rejection {
        Epoch sent = key.epoch();
        if (sent != null) {
            return sent;
        }
        return bound.response().request().have().stream()
                .filter(named -> named.id().equals(key.have()))
                .findFirst()
                .orElseThrow(
                        () -> new Rejection(STALE, "the response relies on an epoch that this client does not hold"));
    }

    /** Step 11. */
    private static void checkKey(BoundResponse bound, KeyProof key, Epoch epoch) throws Rejection {
        TreeHead keys = webStatement(bound, epoch).keys();
        require(
                keys.includes(Leaves.key(publicKey(bound.parameters())), key.index(), key.path()),
                BAD_SIGNATURE,
                "the signing key is not in the epoch's key tree");
    }

    /** Steps 12 and 16. */
    private GoodEpoch checkEpoch(Epoch epoch, List<ApprovedSoftware> entries, Appraisals appraisals)
            throws Rejection, Missing {
        long time = epoch.statement().time();
        if (isTooOld(time)) {
            throw stale("the attested time is " + (timing.arrival().toEpochMilli() - time) / 1000 + " s old");
        }
        long lead = time - timing.now().toEpochMilli();
        if (lead > policy.file().skewSeconds() * 1000L) {
            throw stale("the attested time is " + lead / 1000 + " s ahead of this clock");
        }
        return AppraisalSteps.withTime(epoch, entries, policy, appraisals);
    }

    /** Step 13. */
    private static Inclusion checkAnswer(BoundResponse bound, Answer answer) throws Rejection {
        if (answer instanceof Inclusion inclusion) {
            return inclusion;
        }
        String detail = switch ((Answer.Unproved) answer) {
            case UNKNOWN -> "the server does not know the ticket";
            case EXPIRED -> "the server no longer keeps the proof";
            case NOT_YET -> "the server has not quoted the response yet, or is away";
        };
        // A cache may hold an older version of a static file.
        boolean mayBeOld = bound.isStatic() && answer == Answer.Unproved.UNKNOWN;
        throw new Rejection(PROOF_UNAVAILABLE, detail, null, mayBeOld ? Suspect.CACHE : Suspect.NONE);
    }

    /** Step 14, and the first half of step 11. Any node's web epoch will do for a static file. */
    private static Statement.Web webStatement(BoundResponse bound, Epoch epoch) throws Rejection {
        if (!(epoch.statement() instanceof Statement.Web statement)) {
            throw new Rejection(BAD_SIGNATURE, "the epoch is not a web server's");
        }
        require(
                !(bound.proof().ticket() instanceof Ticket.Response ticket)
                        || ticket.run().equals(statement.run()),
                BAD_SIGNATURE,
                "the epoch is not from the ticket's node, boot and run");
        return statement;
    }

    /** Step 14's counts. A forged quote fails step 16, so this can read them before their signature is checked. */
    private static void checkStartUp(Epoch first, Epoch second) throws Rejection {
        require(
                AppraisalSteps.quote(first).sharesStartUpWith(AppraisalSteps.quote(second)),
                BAD_SIGNATURE,
                "the TPM was reset between the response and its proof");
    }

    /** Step 15. */
    private static void checkInclusion(BoundResponse bound, Statement.Web statement, Inclusion inclusion)
            throws Rejection {
        TreeHead tree = bound.isStatic() ? statement.files() : statement.responses();
        require(
                tree.includes(bound.leaf(), inclusion.index(), inclusion.path()),
                bound.proof().lacksDigest() ? BODY_CHANGED : BAD_SIGNATURE,
                "the quote does not cover this response");
    }

    private boolean isTooOld(long millis) {
        long allowed = (policy.file().maxAgeSeconds() + (long) policy.file().skewSeconds()) * 1000;
        return timing.isLive() && millis < timing.arrival().toEpochMilli() - allowed;
    }

    private static Rejection stale(String detail) {
        return new Rejection(STALE, detail, null, Suspect.CLOCK);
    }

    private static byte[] publicKey(@Nullable Parameters parameters) throws Rejection {
        String keyId = parameters == null ? null : parameters.keyId();
        try {
            return Bytes.fromBase64url(keyId == null ? "" : keyId, Ed25519.PUBLIC_KEY_SIZE, "keyid");
        } catch (FormatException e) {
            throw new Rejection(BAD_SIGNATURE, "keyid is not an Ed25519 public key");
        }
    }
}
