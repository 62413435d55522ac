package dev.sporf.attest;

import dev.sporf.attest.internal.live.HeldTickets;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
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
 * <p>Use no response before it is attested: with all the others by {@link #attest()}, or whatever becomes of them by
 * {@link #attest(PreparedRequest)}. Not thread-safe.
 */
public final class ProofBatch {
    private final HeldTickets tickets = new HeldTickets();
    private final Map<PreparedRequest, PreparedRequest.Begun> responses = new LinkedHashMap<>();

    /** An empty batch. */
    public ProofBatch() {}

    /**
     * Makes the checks that need no follow-up proof, and keeps their outcome for {@link #attest()}. The arguments are as
     * in {@link PreparedRequest#verify(int, Map, byte[])}. The body is not kept.
     *
     * @throws IllegalStateException if the request has had a response before
     */
    public void add(PreparedRequest request, int status, Map<String, List<String>> headers, byte[] body)
            throws IOException {
        responses.put(
                request,
                request.begin(status, headers, out -> out.write(body), OutputStream.nullOutputStream(), tickets));
    }

    /**
     * Fetches the proofs, with one request to each server for every 256, and waits until all the responses are
     * {@link Level#ATTESTED}.
     *
     * @return a proof for each response, in the order in which they were added
     * @throws RejectedException as {@link #attest(PreparedRequest)} does, for the first response that does not verify
     */
    public List<ResponseProof> attest() throws IOException {
        List<ResponseProof> proofs = new ArrayList<>();
        for (PreparedRequest request : responses.keySet()) {
            proofs.add(attest(request));
        }
        return List.copyOf(proofs);
    }

    /**
     * Fetches the proofs of the whole batch, unless that has been done, and waits until this request's response is
     * {@link Level#ATTESTED}. Asking for each in turn finds all that fail, and costs no further request.
     *
     * @throws RejectedException if that response does not verify, unless its verifier is report-only. The message ends
     *     with the method and the URL, less its query, which may hold a secret
     * @throws IllegalArgumentException if the request was not added
     */
    public ResponseProof attest(PreparedRequest request) throws IOException {
        PreparedRequest.Begun response = responses.get(request);
        if (response == null) {
            throw new IllegalArgumentException("the request is not in this batch");
        }
        tickets.send();
        try {
            return response.reach(Level.ATTESTED).orThrow();
        } catch (RejectedException e) {
            throw e.about(request.describe());
        }
    }
}
