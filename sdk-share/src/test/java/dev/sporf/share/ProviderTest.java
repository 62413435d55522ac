package dev.sporf.share;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.http.Link;
import dev.sporf.share.internal.peer.Terms;
import dev.sporf.share.internal.wire.AccessTicket;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Failure.Code;
import dev.sporf.share.internal.wire.Op;
import dev.sporf.share.internal.wire.Signed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When a provider stops, and how it keeps its place in the list. */
class ProviderTest extends Rig {
    private final AtomicBoolean admitted = new AtomicBoolean(true);
    private Path copy;
    private Site provider;
    private Terms terms;
    private Link link;

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatTakesThePlaceOfItsFileIsNeverServed(boolean renamed) throws Exception {
        start(settings(Mode.A));
        FileTime modified = Files.getLastModifiedTime(copy);
        Path other = Files.write(renamed ? dir.resolve("other") : copy, new byte[SIZE]);
        Files.move(Files.setLastModifiedTime(other, modified), copy, ATOMIC_MOVE);
        assertFails(this::block, Code.NOT_FOUND, "no such object");
        await(() -> !origin.calls(Op.WITHDRAW).isEmpty());
        assertThat(terms(bob).offer().providers()).isEmpty();
    }

    @Test
    void itPausesWhileTheObjectIsDeletedOrItsKeyIsRevoked() throws Exception {
        start(renewingOften());
        Files.delete(shared.resolve("data"));
        await(() -> answer().contains("no longer offers"));
        Files.move(Files.write(dir.resolve("again"), content), shared.resolve("data"));
        await(() -> answer().isEmpty());
        admitted.set(false);
        await(() -> answer().contains("no longer offers"));
        admitted.set(true);
        await(() -> answer().isEmpty());
    }

    @Test
    void itStopsWhenTheOriginSignsAnotherObject() throws Exception {
        start(renewingOften());
        Files.move(Files.write(dir.resolve("next"), new byte[5]), shared.resolve("data"), ATOMIC_MOVE);
        await(() -> answer().contains("no such object"));
        assertFails(this::block, Code.NOT_FOUND, "no such object");
    }

    @Test
    void anAddressHasOneCallBackAtATimeAndARenewalNeedsNone() throws Exception {
        start(settings(Mode.A));
        ByteWriter renewal =
                new ByteWriter().bytes(origin.calls(Op.ANNOUNCE).get(0).payload());
        ByteWriter newcomer =
                about(terms).u16(provider.port).bytes(id(bob).toBytes()).bytes(new byte[32]);
        Link ofAlice = toOrigin(alice);
        Link ofBob = toOrigin(bob);
        ofAlice.call(Op.ANNOUNCE, renewal, 0);
        assertThat(provider.calls(Op.CONFIRM)).hasSize(1);

        AtomicReference<String> meanwhile = new AtomicReference<>();
        provider.meddle(Op.CONFIRM, (call, honest) -> {
            meanwhile.set(refusal(ofBob, Op.ANNOUNCE, newcomer, 0) + "|" + refusal(ofAlice, Op.ANNOUNCE, renewal, 0));
            return honest;
        });
        assertFails(() -> ofBob.call(Op.ANNOUNCE, newcomer, 0), Code.DENIED, "cannot reach");
        await(() -> meanwhile.get() != null);
        assertThat(meanwhile.get()).endsWith("at this address is being confirmed|");
    }

    private Origin.Builder renewingOften() {
        return settings(Mode.A).ticketLifetime(Duration.ofSeconds(1)).allow((key, name) -> admitted.get());
    }

    /** Starts Alice's provider, and gives Bob a ticket for it that outlasts the test. */
    private void start(Origin.Builder settings) throws IOException {
        publish(settings);
        copy = dir.resolve("copy");
        provider = provider(alice, copy);
        terms = terms(bob);
        AccessTicket lasting = new AccessTicket(terms.offer().manifest().id(), 1L << 50, bob.verifyingKey());
        link = toProvider(
                provider,
                alice,
                bob,
                Signed.by(originKey, Signed.Kind.TICKET, lasting.encode()).encode());
        assertThat(answer()).isEmpty();
    }

    private void block() throws IOException {
        link.call(Op.BLOCK, about(terms).u32(0), BLOCK);
    }

    private String answer() {
        return refusal(link, Op.BLOCK, about(terms).u32(0), BLOCK);
    }

    /** Why a call fails; empty if it does not. */
    private static String refusal(Link link, Op op, ByteWriter payload, int length) {
        try {
            link.call(op, payload, length);
            return "";
        } catch (Failure e) {
            return e.getMessage();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
