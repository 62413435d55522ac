package dev.sporf.fuzz;

import dev.sporf.VerifyingKey;
import dev.sporf.share.internal.crypto.Mailbox;
import dev.sporf.share.internal.origin.LedgerEntry;
import dev.sporf.share.internal.origin.ObjectRecord;
import dev.sporf.share.internal.peer.Terms;
import dev.sporf.share.internal.wire.AccessTicket;
import dev.sporf.share.internal.wire.Ack;
import dev.sporf.share.internal.wire.BlockHashes;
import dev.sporf.share.internal.wire.Call;
import dev.sporf.share.internal.wire.Failure;
import dev.sporf.share.internal.wire.Manifest;
import dev.sporf.share.internal.wire.Offer;
import dev.sporf.share.internal.wire.Op;
import dev.sporf.share.internal.wire.Peer;
import dev.sporf.share.internal.wire.Signed;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** The messages and files of peer-assisted downloads, from conformance/share.txt: behind their signatures, and under them. */
final class ShareParsers {
    private final Properties samples = new Properties();

    private ShareParsers() throws IOException {
        try (InputStream in = Files.newInputStream(Samples.ROOT.resolve("conformance/share.txt"))) {
            samples.load(in);
        }
    }

    static List<Parser> all() throws IOException {
        return new ShareParsers()
                .parsers()
                .map(parser -> parser.refusesWith(Failure.class, GeneralSecurityException.class))
                .toList();
    }

    private Stream<Parser> parsers() throws Failure {
        VerifyingKey origin = VerifyingKey.fromDer(sample("origin"));
        VerifyingKey recipient = VerifyingKey.fromDer(sample("recipient"));
        Mailbox mailbox = new Mailbox(sample("mailbox-seed"));
        Offer offer = Offer.parse(body("C.offer"));
        Manifest proved = Offer.parse(body("P.offer")).manifest();
        return Stream.of(
                Parser.canonical("offer", List.of(body("C.offer"), body("P.offer")), input -> {
                    Offer read = Offer.parse(input);
                    read.providers().forEach(Peer::url);
                    return read.encode();
                }),
                Parser.canonical(
                        "manifest", List.of(offer.manifest().encode(), proved.encode()), ShareParsers::manifest),
                Parser.canonical(
                        "acknowledgment",
                        List.of(body("P.ack")),
                        input -> Ack.parse(input, proved).encode()),
                Parser.canonical(
                        "call",
                        List.of(sample("P.call"), Call.anonymous(Op.OFFER, offer.nonce())),
                        input -> Call.parse(input).signed().encode()),
                vouching(
                        "signed offer",
                        sample("C.offer"),
                        input -> Terms.verified(input, origin, "/share/C", mailbox, recipient.id(), 0)
                                .offer()
                                .encode()),
                vouching(
                        "signed call",
                        sample("P.call"),
                        input -> Call.parse(input).signed().verified(Signed.Kind.CALL, recipient)),
                vouching(
                        "ticket",
                        offer.ticket(),
                        input -> AccessTicket.verified(input, origin).encode()),
                vouching(
                        "sealed secret",
                        offer.sealedSecret(),
                        input -> mailbox.open(offer.manifest().id(), input)),
                vouching(
                        "leaves",
                        sample("C.leaves"),
                        input -> BlockHashes.verified(offer.manifest(), input).hashes()),
                vouching(
                        "object record",
                        sample("C.record"),
                        input -> ObjectRecord.parse(input).secret()),
                new Parser(
                        "ledger",
                        List.of(sample("ledger")),
                        input -> LedgerEntry.readAll(new ByteArrayInputStream(input), entry -> {})));
    }

    private static byte[] manifest(byte[] input) throws Failure {
        Manifest manifest = Manifest.parse(input);
        Parser.check(
                manifest.blocks() >= 0 && (manifest.blocks() == 0 || manifest.length(manifest.blocks() - 1) > 0),
                "its blocks do not add up");
        Parser.check(
                Stream.of(manifest.name().split("/", -1)).noneMatch(List.of("", "..")::contains),
                "its name leaves the folder");
        return manifest.encode();
    }

    private static Parser vouching(String name, byte[] seed, Parser.Reader reader) {
        return new Parser(name, List.of(seed), input -> HexFormat.of().formatHex((byte[]) reader.read(input)))
                .authenticates();
    }

    private byte[] body(String name) throws Failure {
        return Signed.parse(name, sample(name)).body();
    }

    private byte[] sample(String name) {
        return HexFormat.of().parseHex(samples.getProperty(name));
    }
}
