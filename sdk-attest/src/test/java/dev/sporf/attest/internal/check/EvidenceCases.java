package dev.sporf.attest.internal.check;

import static dev.sporf.attest.internal.check.AppraisalCases.TIME_SERVER;
import static dev.sporf.attest.internal.check.AppraisalCases.UNAPPROVED;
import static dev.sporf.attest.internal.check.AppraisalCases.WITH_IMA;
import static dev.sporf.attest.internal.check.Case.ENROLMENT_KEY;
import static dev.sporf.attest.internal.check.ResponseCases.OTHER_BODY;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.wire.Answer.Inclusion;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.attest.testing.Scenario;
import dev.sporf.attest.testing.TestNode;
import java.time.Instant;

/** The vectors for evidence files. */
record EvidenceCases(ArrayNode cases) {
    private static final long LONG_AGO = Instant.parse("2020-01-01T00:00:00Z").toEpochMilli();

    void write() {
        add("signed").attested().asEvidence();
        add("IMA and a time server")
                .given(WITH_IMA)
                .given(TIME_SERVER)
                .attested()
                .asEvidence();
        add("streamed").given(ResponseCases.STREAMED).attested().asEvidence();
        add("a static file").given(ResponseCases.STATIC).attested().asEvidence();
        add("a first epoch that is only named")
                .then(s -> s.usesHave = true)
                .attested()
                .asEvidence();
        add("public, with no nonce").given(s -> s.isPublic = true).attested().asEvidence(e -> e.remove("nonce"));
        add("software")
                .webEntry(e -> e.put("attester", "software"))
                .attested()
                .software(true)
                .asEvidence();

        TestNode web = new TestNode("web");
        add("a policy and a certificate that expired afterwards")
                .given(s -> {
                    s.created = LONG_AGO / 1000;
                    s.firstTime = LONG_AGO;
                    s.secondTime = LONG_AGO;
                })
                .policy(p -> p.put("expires", "2020-01-01T00:00:01Z"))
                .enrolled(ENROLMENT_KEY, Role.WEB, web, LONG_AGO + 1000)
                .attested()
                .asEvidence();
        add("a policy that had expired")
                .policy(p -> p.put("expires", "2027-01-01T00:00:00Z"))
                .rejected("bad policy")
                .asEvidence();
        add("a certificate that had expired")
                .enrolled(ENROLMENT_KEY, Role.WEB, web, Scenario.NOW)
                .rejected("unknown server")
                .asEvidence();

        add("another body").rejected("body changed").asEvidence(e -> e.put("body", OTHER_BODY));
        add("another URL").rejected("bad signature").asEvidence(e -> e.put("url", Scenario.ORIGIN + "/orders/8"));
        add("another origin").rejected("unknown server").asEvidence(e -> e.put("url", "https://other.example/"));
        add("another nonce").rejected("wrong request").asEvidence(e -> e.put("nonce", "A".repeat(22)));
        add("a proof of something else")
                .then(s -> s.editProof = p -> new Inclusion(p.epoch(), 0, p.path()))
                .rejected("bad signature")
                .asEvidence();
        add("an unapproved file")
                .then(s -> s.betweenEpochs = () -> s.web.load(LogKind.APP, "/tmp/intruder"))
                .rejected(UNAPPROVED)
                .path("/tmp/intruder")
                .asEvidence();
        add("no log").rejected("proof unavailable").asEvidence(e -> e.putObject("logs"));
        add("version 2").rejected("malformed").asEvidence(e -> e.put("version", 2));
        add("an unknown member").rejected("malformed").asEvidence(e -> e.put("note", "paid"));
        add("no proofs").rejected("malformed").asEvidence(e -> e.remove("proofs"));
        add("a body that is not base64").rejected("malformed").asEvidence(e -> e.put("body", "not base64!"));
    }

    private Case add(String name) {
        return new Case(cases, "evidence", name);
    }
}
