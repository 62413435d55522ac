package dev.sporf.prover.internal.server;

import dev.sporf.attest.internal.wire.Exchange;
import dev.sporf.attest.internal.wire.HeaderNames;
import dev.sporf.attest.internal.wire.Ticket;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.prover.internal.http.Cors;
import dev.sporf.prover.internal.http.CoveredFields;
import java.util.LinkedHashMap;
import java.util.Map;

/** The headers that all forms of a proof have, and the room that they leave. For one response. */
record ProofHead(Exchange exchange, Map<String, String> common) {
    /** nginx allows 4 KB for all of a response's headers. */
    static final int MAX_LENGTH = 3072;

    /** What does not depend on the form, and is not known yet. */
    private static final int RESERVED =
            "Sporf-Proof: , seen=\"\"\r\nX-Attest-URL: \r\n".length() + 24 + Ticket.MAX_LENGTH + Cors.MAX_LENGTH;

    static ProofHead of(Exchange bare, CoveredFields.Sealed fields) {
        Exchange exchange = bare.withFields(fields.roots());
        Map<String, String> common = new LinkedHashMap<>();
        if (exchange.digest() != null) {
            common.put(exchange.isStream() ? HeaderNames.STREAM : HeaderNames.DIGEST, exchange.digest());
        }
        if (exchange.received() != null && !exchange.received().equals(Exchange.LATE)) {
            common.put(HeaderNames.RECEIVED, exchange.received());
        }
        common.put(HeaderNames.FIELDS, fields.roots());
        fields.lists().forEach((group, line) -> common.put(group.header(), line));
        return new ProofHead(exchange, common);
    }

    static FormatException tooLong() {
        return new FormatException("a response has too many header lines to list in " + MAX_LENGTH + " bytes");
    }

    /** Whether a form fits that has so many bytes of its own: its members, the ticket's path and any signature. */
    boolean hasRoomFor(int form) {
        int length = RESERVED + form;
        for (Map.Entry<String, String> header : common.entrySet()) {
            length += header.getKey().length() + header.getValue().length() + ": \r\n".length();
        }
        return length <= MAX_LENGTH;
    }

    /** Completes the headers with one form's members of {@code Sporf-Proof}. Call it once. */
    Map<String, String> headers(String members, String attestUrl) {
        common.put(HeaderNames.PROOF, members + ", seen=\"" + exchange.seen() + '"');
        common.put(HeaderNames.ATTEST_URL, attestUrl);
        return common;
    }
}
