package dev.sporf.attest.internal.verify;

import dev.sporf.attest.internal.wire.Bytes;
import java.util.List;
import java.util.Map;

/** Reaches the steps that read a response's headers. They are many times faster than an appraisal. */
public final class Claims {
    private Claims() {}

    public static Object check(Request request, int status, Map<String, List<String>> fields, byte[] body)
            throws Rejection {
        Response response = Response.of(request, status, fields, 0);
        ProofHeaders headers = ProofHeaders.of(response);
        // JavaScript refuses this at once, and Java when it looks for the policy's entry.
        Reason.UNKNOWN_SERVER.unless(headers.proofFolder().endsWith("proof/"), "not a proof's address");
        return Claim.of(response, headers, Bytes.sha256(body)).leaf().length;
    }
}
