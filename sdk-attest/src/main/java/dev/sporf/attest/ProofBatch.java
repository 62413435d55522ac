package dev.sporf.attest;

import dev.sporf.attest.internal.verify.HeldTickets;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Responses that share one proof request, such as a page and all that it embeds.
 *
 * <pre>{@code
 * ProofBatch page = new ProofBatch();
 * page.add(request, status, headers, body);   // for each response, as it arrives
 * List<ResponseProof> proofs = page.attest();
 * }</pre>
 *
 * <p>Use no response before {@link #attest} has returned. Not thread-safe.
 */
public final class ProofBatch {
    private final HeldTickets tickets = new HeldTickets();
    private final List<PreparedRequest.Begun> responses = new ArrayList<>();

    /** An empty batch. */
    public ProofBatch() {}

    /**
     * Makes the checks that need no follow-up proof, and keeps their outcome for {@link #attest}. The arguments are as in
     * {@link PreparedRequest#verify(int, Map, byte[])}. The body is not kept.
     */
    public void add(PreparedRequest request, int status, Map<String, List<String>> headers, byte[] body)
            throws IOException {
        responses.add(request.begin(status, headers, out -> out.write(body), OutputStream.nullOutputStream(), tickets));
    }

    /**
     * Fetches the proofs, with one request to each server for every 256, and waits until all the responses are
     * {@link Level#ATTESTED}.
     *
     * @return a proof for each response, in the order in which they were added
     * @throws RejectedException for the first response that does not verify, unless its verifier is report-only
     */
    public List<ResponseProof> attest() throws IOException {
        tickets.send();
        List<ResponseProof> proofs = new ArrayList<>();
        for (PreparedRequest.Begun response : responses) {
            proofs.add(response.reach(Level.ATTESTED).orThrow());
        }
        return List.copyOf(proofs);
    }
}
