package dev.sporf.attest.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.internal.codec.FormatException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WireTest {
    private static final Run RUN = new Run(Id.random(16), Id.random(16), Id.random(8));
    private static final Epoch CLOCK = epoch(new Statement.Time(RUN, 1, 1000, TreeHead.EMPTY), null);
    private static final Epoch WEB = epoch(web(1000, CLOCK.id()), CLOCK);

    @Test
    void aBundleReadsBackAndNoPartOrExtensionOfItDoes() {
        byte[] path = Bytes.random(96);
        byte[] bundle = new ProofBundle(List.of(
                        new Answer.Inclusion(WEB, 5, path),
                        Answer.Unproved.EXPIRED,
                        new Answer.Inclusion(WEB, 4, path)))
                .toBytes();

        assertThat(ProofBundle.parse(bundle).toBytes()).isEqualTo(bundle);
        assertThat(((Answer.Inclusion) ProofBundle.parse(bundle).answers().get(2)).path())
                .isEqualTo(path);
        IntStream.rangeClosed(0, bundle.length + 1)
                .filter(length -> length != bundle.length)
                .forEach(length -> assertThatThrownBy(() -> ProofBundle.parse(Arrays.copyOf(bundle, length)))
                        .isInstanceOf(FormatException.class));
    }

    /** An epoch's id is computed from the parsed statement, so two encodings of one would let a quote cover both. */
    @Test
    void anEpochHasOneEncoding() {
        byte[] good = WEB.toBytes();
        for (int bit = 0; bit < 8 * good.length; bit++) {
            byte[] changed = good.clone();
            changed[bit / 8] ^= (byte) (1 << (bit % 8));
            try {
                assertThat(Epoch.parse(changed).toBytes()).isEqualTo(changed);
            } catch (FormatException e) {
                assertThat(e).hasMessageMatching("the (epoch|statement) .*");
            }
        }
    }

    @Test
    void aWebEpochTakesItsTimeFromTheTimeEpochThatItNames() {
        assertThat(Epoch.parse(WEB.toBytes()).timeEpoch().id()).isEqualTo(CLOCK.id());
        assertThat(List.of(
                        epoch(web(1001, CLOCK.id()), CLOCK),
                        epoch(web(1000, CLOCK.id()), null),
                        epoch(web(1000, null), CLOCK),
                        epoch(web(1000, WEB.id()), WEB)))
                .allSatisfy(wrong ->
                        assertThatThrownBy(() -> Epoch.parse(wrong.toBytes())).hasMessageContaining("time"));
    }

    @Test
    void aTicketHasOneSpelling() {
        String ticket = new Ticket.Response(RUN, "7-1", new byte[16]).toString();

        assertThat(Ticket.parse(ticket)).hasToString(ticket);
        assertThat(List.of(
                        ticket + "=",
                        ticket + ".",
                        ticket.replace("7-1", "../"),
                        ticket.replace("7-1", ""),
                        ticket.replace("7-1", "7/1"),
                        ticket.replace("7-1", "7".repeat(33)),
                        ticket.substring(0, ticket.length() - 1) + "B",
                        "s.",
                        ""))
                .allSatisfy(wrong -> {
                    assertThatThrownBy(() -> Ticket.parse(wrong)).isInstanceOf(FormatException.class);
                });
    }

    @Test
    void aValueCannotAddALineToTheSignatureBase() {
        Function<String, String> base = request -> {
            Exchange exchange =
                    new Exchange("HEAD", "HTTPS", "Shop.example:443", "", null, request, null, 302, null, "f");
            return new String(SignatureBase.of(exchange, "()"), UTF_8);
        };

        assertThat(base.apply("v=2")).contains("\"@authority\";req: shop.example\n", "\"sporf-request\";req: v=2\n");
        assertThatThrownBy(() -> base.apply("v=2\n\"sporf-received\": 0")).isInstanceOf(FormatException.class);
    }

    @Test
    void aSignatureBaseIsAscii() {
        Function<String, byte[]> base = query -> SignatureBase.of(
                new Exchange("HEAD", "https", "shop.example", "/", query, null, null, 200, null, "f"), "()");

        assertThat(base.apply("q=%C3%A9")).asString().contains("\"@query\";req: ?q=%C3%A9\n");
        assertThatThrownBy(() -> base.apply("q=é")).hasMessageContaining("not ASCII");
    }

    private static Statement web(long time, Id clock) {
        return new Statement.Web(
                RUN, 2, time, clock, TreeHead.EMPTY, new TreeHead(7, Bytes.random(32)), TreeHead.EMPTY);
    }

    private static Epoch epoch(Statement statement, Epoch timeEpoch) {
        return new Epoch(statement, new byte[3], new byte[2], 0, 1, timeEpoch);
    }
}
