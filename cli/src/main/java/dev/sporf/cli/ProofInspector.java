package dev.sporf.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.attest.internal.tpm.Quote;
import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.ProofBundle;
import dev.sporf.attest.internal.wire.Statement;
import dev.sporf.attest.internal.wire.TreeHead;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Locale;

/** An epoch, or the proofs that an endpoint answers with. */
final class ProofInspector implements Inspector {
    @Override
    public boolean recognizes(byte[] content) {
        return hasAt(content, 0, ProofBundle.LABEL) || hasAt(content, Short.BYTES, Statement.LABEL);
    }

    @Override
    public void describe(Path file, byte[] content, ObjectNode json) {
        if (hasAt(content, 0, ProofBundle.LABEL)) {
            describe(ProofBundle.parse(content), json.put("type", "proofs"));
        } else {
            describe(Epoch.parse(content), json.put("type", "epoch"));
        }
    }

    static void describe(ProofBundle bundle, ObjectNode json) {
        ArrayNode answers = json.putArray("answers");
        for (Answer answer : bundle.answers()) {
            if (answer instanceof Answer.Inclusion proof) {
                ObjectNode proved = answers.addObject()
                        .put("status", "proved")
                        .put("index", proof.index())
                        .put("pathHashes", proof.path().length / Bytes.HASH_LENGTH);
                describe(proof.epoch(), proved.putObject("epoch"));
            } else {
                answers.addObject()
                        .put(
                                "status",
                                answer.toString().toLowerCase(Locale.ROOT).replace('_', ' '));
            }
        }
    }

    private static void describe(Epoch epoch, ObjectNode json) {
        Statement statement = epoch.statement();
        json.put("id", epoch.id().toString())
                .put("role", statement.role().label())
                .put("node", statement.run().node().toString())
                .put("boot", statement.run().boot().toString())
                .put("run", statement.run().id().toString())
                .put("sequence", statement.sequence())
                .put("time", Instant.ofEpochMilli(statement.time()).toString());
        if (statement instanceof Statement.Web web) {
            describe(web.keys(), json.putObject("keys"));
            describe(web.responses(), json.putObject("responses"));
            describe(web.files(), json.putObject("files"));
        } else if (statement instanceof Statement.Time time) {
            describe(time.nonces(), json.putObject("nonces"));
        }
        Quote quote = Quote.parse(epoch.attest(), epoch.signature());
        quote.pcrs().forEach(json.putArray("pcrs")::add);
        json.put("pcrDigest", HexFormat.of().formatHex(quote.pcrDigest()))
                .put("resetCount", quote.resetCount())
                .put("imaEntries", epoch.imaEntries())
                .put("appEntries", epoch.appEntries());
        if (epoch.timeEpoch() != null) {
            describe(epoch.timeEpoch(), json.putObject("timeEpoch"));
        }
    }

    private static void describe(TreeHead tree, ObjectNode json) {
        json.put("size", tree.size()).put("root", HexFormat.of().formatHex(tree.root()));
    }

    private static boolean hasAt(byte[] content, int offset, String label) {
        return content.length >= offset + label.length()
                && label.equals(new String(content, offset, label.length(), US_ASCII));
    }
}
