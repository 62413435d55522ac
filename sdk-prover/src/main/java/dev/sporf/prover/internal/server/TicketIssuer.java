package dev.sporf.prover.internal.server;

import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Run;
import dev.sporf.attest.internal.wire.Ticket;

/** Writes and reads the tickets of one run, whose name it spells only once. */
final class TicketIssuer {
    private final Run run;
    private final String start;

    TicketIssuer(Run run) {
        this.run = run;
        this.start = run + ".";
    }

    /** The ticket, after {@code prefix}. */
    String write(String prefix, String position, byte[] salt) {
        return prefix + start + position + "." + Bytes.base64url(salt);
    }

    /** Gives what {@link Ticket#parse} gives, for any run. */
    Ticket parse(String text) {
        int dot = text.indexOf('.', start.length());
        return dot < 0 || text.length() > Ticket.MAX_LENGTH || !text.startsWith(start)
                ? Ticket.parse(text)
                : Ticket.response(run, text.substring(start.length(), dot), text.substring(dot + 1));
    }
}
