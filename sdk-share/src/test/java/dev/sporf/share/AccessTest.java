package dev.sporf.share;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.KeyAlgorithm;
import dev.sporf.KeyId;
import dev.sporf.KeyRing;
import dev.sporf.SigningKey;
import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.ShareException.Reason;
import dev.sporf.share.internal.http.Link;
import dev.sporf.share.internal.peer.Terms;
import dev.sporf.share.internal.wire.AccessTicket;
import dev.sporf.share.internal.wire.Ack;
import dev.sporf.share.internal.wire.Failure.Code;
import dev.sporf.share.internal.wire.Op;
import dev.sporf.share.internal.wire.Peer;
import dev.sporf.share.internal.wire.Signed;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tickets, content keys and the list of providers. */
class AccessTest extends Rig {
    @ParameterizedTest
    @EnumSource(names = "I", mode = EnumSource.Mode.EXCLUDE)
    void strangersGetNothing(Mode mode) throws Exception {
        publish(mode);
        Site provider = provider(alice);
        assertFails(() -> get(stranger), Reason.DENIED, "may not have");
        assertFails(download(ShareClient.builder(originKey.verifyingKey()))::run, Reason.DENIED, "have a key");

        Terms terms = terms(bob);
        Link atOrigin = toOrigin(bob);
        Link atProvider = toProvider(provider, alice, bob, terms.offer().ticket());
        assertNeedsAKey(atOrigin, Op.BLOCK, about(terms).u32(0));
        assertNeedsAKey(atOrigin, Op.LEAVES, about(terms));
        if (mode == Mode.AIP) {
            assertNeedsAKey(atProvider, Op.OPEN, about(terms));
            byte[] session = atProvider.call(Op.OPEN, about(terms), Ack.SESSION_BYTES);
            assertNeedsAKey(
                    atProvider, Op.LOCKED_BLOCK, about(terms).bytes(session).u32(0));
        } else {
            assertNeedsAKey(atProvider, Op.BLOCK, about(terms).u32(0));
        }
        Link impostor = new Link(TRANSPORT, url, id(originKey), new Link.Identity(stranger, id(bob)::toBytes));
        assertFails(() -> impostor.call(Op.BLOCK, about(terms).u32(0), BLOCK), Code.DENIED, "call is not signed");

        url = origin.url("/share/absent");
        assertFails(() -> get(stranger), Reason.DENIED, "may not have");
    }

    private static void assertNeedsAKey(Link link, Op op, ByteWriter payload) throws IOException {
        byte[] answer = new byte[BLOCK];
        assertFails(() -> link.anonymous().callUpTo(op, payload, answer, BLOCK), Code.UNAUTHENTICATED, "401");
        assertThat(link.callUpTo(op, payload, answer, BLOCK)).isPositive();
    }

    @Test
    void aSignedCallForAnOfferIsGoodForOnePath() throws Exception {
        Files.write(shared.resolve("other"), content);
        publish(Mode.A);
        assertThat(terms(bob).offer().path()).isEqualTo("/share/data");
        ByteWriter forOther = new ByteWriter().bytes(new byte[32]).text("/share/other");
        assertFails(() -> toOrigin(bob).call(Op.OFFER, forOther, 0), Code.DENIED, "another path");
    }

    @Test
    void aRevokedClientIsRefusedAtOnceAndGetsNoNewTicket() throws Exception {
        Set<KeyId> revoked = ConcurrentHashMap.newKeySet();
        publish(settings(Mode.A).allow((key, name) -> !revoked.contains(key.id())));
        Site provider = provider(alice);
        Terms terms = terms(bob);
        ByteWriter block = about(terms).u32(0);
        Link link = toOrigin(bob);
        link.call(Op.BLOCK, block, BLOCK);
        revoked.add(id(bob));
        assertFails(() -> link.call(Op.BLOCK, block, BLOCK), Code.DENIED, "may not have");
        assertFails(() -> terms(bob), Code.DENIED, "may not have");
        assertThat(toProvider(provider, alice, bob, terms.offer().ticket()).call(Op.BLOCK, block, BLOCK))
                .isEqualTo(Arrays.copyOf(content, BLOCK));
    }

    @Test
    void aTicketIsBoundToItsKeyAndItsObjectAndNeedsNoOrigin() throws Exception {
        Files.write(shared.resolve("other"), content);
        publish(Mode.A);
        Site provider = provider(alice);
        Terms terms = terms(bob);
        byte[] ticket = terms.offer().ticket();
        url = origin.url("/share/other");
        byte[] forOther = terms(bob).offer().ticket();
        AccessTicket wish = new AccessTicket(terms.offer().manifest().id(), 1L << 50, stranger.verifyingKey());
        byte[] homeMade = Signed.by(stranger, Signed.Kind.TICKET, wish.encode()).encode();
        byte[] otherContext =
                Signed.by(originKey, Signed.Kind.OFFER, wish.encode()).encode();
        origin.close();

        ByteWriter block = about(terms).u32(0);
        assertThat(toProvider(provider, alice, bob, ticket).call(Op.BLOCK, block, BLOCK))
                .isEqualTo(Arrays.copyOf(content, BLOCK));
        assertFails(
                () -> toProvider(provider, alice, stranger, ticket).call(Op.BLOCK, block, BLOCK),
                Code.DENIED,
                "call is not signed");
        assertFails(
                () -> toProvider(provider, alice, bob, forOther).call(Op.BLOCK, block, BLOCK),
                Code.DENIED,
                "another object");
        for (byte[] forged : List.of(homeMade, otherContext)) {
            assertFails(
                    () -> toProvider(provider, alice, stranger, forged).call(Op.BLOCK, block, BLOCK),
                    Code.DENIED,
                    "ticket is not signed");
        }
    }

    @Test
    void anExpiredTicketIsRefused() throws Exception {
        publish(Mode.A);
        Site provider = provider(alice);
        Terms terms = terms(bob);
        AccessTicket old =
                new AccessTicket(terms.offer().manifest().id(), terms.offer().time() - 1000, bob.verifyingKey());
        Link link = toProvider(
                provider,
                alice,
                bob,
                Signed.by(originKey, Signed.Kind.TICKET, old.encode()).encode());
        assertFails(() -> link.call(Op.BLOCK, about(terms).u32(0), BLOCK), Code.STALE, "expired");
    }

    @Test
    void aLongDownloadRenewsItsTicket() throws Exception {
        publish(settings(Mode.A).ticketLifetime(Duration.ofSeconds(4)));
        Site provider = provider(alice);
        // Once Bob asks for a third offer, he has taken in the second.
        provider.meddle(Op.BLOCK, (call, honest) -> {
            await(() -> credentials(origin, Op.OFFER)
                            .filter(hex(id(bob).toBytes())::equals)
                            .count()
                    > 2);
            return honest;
        });
        get(bob);
        assertThat(credentials(provider, Op.BLOCK).distinct()).hasSizeGreaterThan(1);
    }

    private static Stream<String> credentials(Site site, Op op) {
        return site.calls(op).stream().map(call -> hex(call.caller().credential()));
    }

    private static String hex(byte[] bytes) {
        return HexFormat.of().formatHex(bytes);
    }

    @Test
    void aCallThatAProviderSawIsUselessThereAndElsewhere() throws Exception {
        publish(Mode.AI);
        Site first = provider(alice);
        get(carol);
        Site second = provider(bob);
        byte[] seen = first.calls(Op.BLOCK).get(0).signed().encode();
        assertFails(() -> TRANSPORT.post(first.url(Provider.PATH), seen, BLOCK), Code.DENIED, "replay");
        assertFails(() -> TRANSPORT.post(second.url(Provider.PATH), seen, BLOCK), Code.DENIED, "meant for key");

        // The first provider passes on the second's challenge, and hopes to pass on the call.
        Terms terms = terms(carol);
        Link relayed = toProvider(second, alice, carol, terms.offer().ticket());
        assertFails(() -> relayed.call(Op.BLOCK, about(terms).u32(0), BLOCK), Code.DENIED, "meant for key");
    }

    @Test
    void modesAndRightsGoByName() throws Exception {
        Files.write(shared.resolve("open"), content);
        publish(settings(Mode.I)
                .modes(name -> name.equals("open") ? Mode.I : Mode.AC)
                .allow((key, name) -> key.equals(alice.verifyingKey())));
        assertThat(get(alice).mode()).isEqualTo(Mode.AC);
        assertFails(() -> get(bob), Reason.DENIED, "may not have");
        url = origin.url("/share/open");
        assertThat(get(stranger).mode()).isEqualTo(Mode.I);
    }

    @Test
    void aMirrorServesWhatItCannotReadAndNoAnswerShowsTheTextOrTheKey() throws Exception {
        publish(settings(Mode.AIC).mirrors(KeyRing.of(stranger.verifyingKey())));
        byte[] key = terms(alice).secret();
        List<byte[]> seen = new CopyOnWriteArrayList<>();
        origin.meddler = (call, honest) -> {
            seen.add(honest);
            return honest;
        };
        Path copy = dir.resolve("mirrored");
        Site mirror = provider(stranger, copy);
        assertThat(terms(stranger).offer().sealedSecret()).isEmpty();
        assertFails(() -> get(stranger), Reason.DENIED, "not read");
        assertThat(get(alice).sources()).containsOnlyKeys(mirror.url(Provider.PATH));

        seen.add(Files.readAllBytes(copy));
        HexFormat hex = HexFormat.of();
        assertThat(seen.stream().map(hex::formatHex))
                .noneMatch(text -> text.contains(hex.formatHex(key)) || text.contains(hex.formatHex(content, 0, 16)));

        publish(settings(Mode.AI).mirrors(KeyRing.of(stranger.verifyingKey())));
        assertFails(() -> get(stranger), Reason.DENIED, "may not have");
    }

    @Test
    void onlyAProviderThatAnswersForItselfIsListed() throws Exception {
        publish(Mode.A);
        Site provider = provider(alice);
        Terms terms = terms(bob);
        byte[] token = new byte[32];
        ByteWriter atAnothersPort =
                about(terms).u16(provider.port).bytes(id(bob).toBytes()).bytes(token);
        ByteWriter withAnothersKey =
                about(terms).u16(provider.port).bytes(id(alice).toBytes()).bytes(token);
        assertFails(() -> toOrigin(bob).call(Op.ANNOUNCE, atAnothersPort, 0), Code.DENIED, "cannot reach");
        assertFails(() -> toOrigin(bob).call(Op.ANNOUNCE, withAnothersKey, 0), Code.DENIED, "its own key");
        toOrigin(bob).call(Op.WITHDRAW, about(terms).bytes(token), 0);
        assertThat(terms(bob).offer().providers())
                .containsExactly(
                        new Peer(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), provider.port, id(alice)));

        provider.close();
        assertThat(terms(bob).offer().providers()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"ECDSA_P256", "ML_DSA_65"})
    void otherKindsOfKeyFitInACall(KeyAlgorithm algorithm) throws Exception {
        SigningKey key = SigningKey.generate(algorithm);
        publish(settings(Mode.AIP).clients(KeyRing.of(alice.verifyingKey(), key.verifyingKey())));
        Site provider = provider(alice);
        assertThat(get(key).sources()).containsOnlyKeys(provider.url(Provider.PATH));
    }
}
