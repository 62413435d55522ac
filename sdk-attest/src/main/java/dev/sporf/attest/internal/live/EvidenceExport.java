package dev.sporf.attest.internal.live;

import static dev.sporf.attest.Cause.MALFORMED;
import static dev.sporf.attest.internal.check.Rejection.require;

import dev.sporf.attest.internal.check.EvidenceFile;
import dev.sporf.attest.internal.check.LogCopy;
import dev.sporf.attest.internal.check.Missing;
import dev.sporf.attest.internal.check.NodeRecords;
import dev.sporf.attest.internal.check.NodeRecords.Extent;
import dev.sporf.attest.internal.check.NodeRecords.LogName;
import dev.sporf.attest.internal.check.PolicyInForce;
import dev.sporf.attest.internal.check.ReceivedResponse;
import dev.sporf.attest.internal.check.Rejection;
import dev.sporf.attest.internal.check.ResponseSteps;
import dev.sporf.attest.internal.check.SavedRecords;
import dev.sporf.attest.internal.wire.Answer;
import dev.sporf.attest.internal.wire.Answer.Inclusion;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.ProofBundle;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Makes an evidence file by running the offline check and fetching what it lacks, so the file is known to pass. */
final class EvidenceExport implements NodeRecords {
    private final EvidenceFile file;
    private final NodeRecords saved;
    /** By log name or node, each fetch so far and its failure. What was fetched is in the file. */
    private final Map<Object, Optional<Rejection>> asked = new HashMap<>();

    private EvidenceExport(EvidenceFile file) {
        this.file = file;
        this.saved = new SavedRecords(file);
    }

    static byte[] of(PolicyInForce policy, ReceivedResponse response, byte[] body, Answer answer, Endpoint server)
            throws Rejection {
        require(body.length <= EvidenceFile.MAX_BODY_BYTES, MALFORMED, "an evidence file holds a body of at most 64 MiB");
        byte[] proofs = new ProofBundle(List.of(answer)).toBytes();
        EvidenceFile file = new EvidenceFile(response, body, proofs, new TreeMap<>(), new TreeMap<>());
        new EvidenceExport(file).complete(policy, server);
        byte[] json = file.toBytes();
        require(json.length <= EvidenceFile.MAX_MEBIBYTES << 20, MALFORMED, "the evidence would be larger than 256 MiB");
        return json;
    }

    @Override
    public LogCopy log(LogName name, Extent extent, int hint) throws Rejection, Missing.Log {
        if (!wasFetched(name)) {
            throw new Missing.Log(name, extent, hint);
        }
        return saved.log(name, extent, hint);
    }

    @Override
    public Optional<byte[]> certificate(Id node) throws Rejection, Missing.Certificate {
        if (!wasFetched(node)) {
            throw new Missing.Certificate(node);
        }
        return saved.certificate(node);
    }

    private boolean wasFetched(Object name) throws Rejection {
        Optional<Rejection> failure = asked.get(name);
        if (failure != null && failure.isPresent()) {
            throw failure.get();
        }
        return failure != null;
    }

    private void complete(PolicyInForce policy, Endpoint server) throws Rejection {
        byte[] bodySha256 = Bytes.sha256(file.body());
        Inclusion inclusion = file.inclusion();
        while (true) {
            try {
                ResponseSteps.saved(policy, file.response(), bodySha256, inclusion, this);
                return;
            } catch (Missing missing) {
                fetch(missing, server);
            }
        }
    }

    private void fetch(Missing missing, Endpoint server) {
        Object name = missing instanceof Missing.Log log ? log.name : ((Missing.Certificate) missing).node;
        try {
            if (name instanceof LogName log) {
                file.logs().put(name.toString(), server.log(log, 0));
            } else {
                server.certificate((Id) name).ifPresent(found -> file.certificates().put(name.toString(), found));
            }
            asked.put(name, Optional.empty());
        } catch (Rejection e) {
            asked.put(name, Optional.of(e));
        }
    }
}
