package dev.sporf.prover.internal.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.Run;
import dev.sporf.attest.internal.wire.Ticket;
import dev.sporf.internal.codec.FormatException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TicketIssuerTest {
    private final Run run = new Run(Id.random(16), Id.random(16), Id.random(8));
    private final TicketIssuer issuer = new TicketIssuer(run);
    private final String ticket = new Ticket.Response(run, "7-1", new byte[16]).toString();

    @Test
    void itSpellsTicketsAsAVerifierDoes() {
        Run other = new Run(run.node(), run.boot(), Id.random(8));
        String foreign = new Ticket.Response(other, "s1", new byte[16]).toString();

        assertThat(issuer.write("/proof/", "7-1", new byte[16])).isEqualTo("/proof/" + ticket);
        assertThat(issuer.parse(ticket)).hasToString(ticket);
        assertThat(issuer.parse(foreign)).hasToString(foreign);
    }

    @Test
    void itRefusesEveryOtherSpelling() {
        assertThat(List.of(
                        ticket + "=",
                        ticket + ".",
                        ticket.replace(".7-1.", ".../."),
                        ticket.replace(".7-1.", ".."),
                        ticket.replace(".7-1.", ".7/1."),
                        ticket.replace(".7-1.", "." + "7".repeat(33) + "."),
                        ticket.substring(0, ticket.length() - 1) + "B",
                        "s.",
                        ""))
                .allSatisfy(
                        wrong -> assertThatThrownBy(() -> issuer.parse(wrong)).isInstanceOf(FormatException.class));
    }
}
