package dev.sporf.share.internal.wire;

import dev.sporf.internal.codec.ByteWriter;
import dev.sporf.share.internal.crypto.Mailbox;
import java.util.ArrayList;
import java.util.List;

/**
 * The origin's signed answer to one client.
 *
 * @param nonce the client's, which makes the offer fresh; it is also the address of its {@link Mailbox}
 * @param path the decoded path of the object's URL
 * @param time the origin's clock, in milliseconds; providers judge tickets by it, not by their own
 * @param ticket a signed {@link AccessTicket}, or nothing if the object is open to all
 * @param sealedSecret the content key, or the client's provider secret, or nothing
 */
public record Offer(
        byte[] nonce,
        String path,
        Manifest manifest,
        long time,
        byte[] ticket,
        byte[] sealedSecret,
        List<Peer> providers) {
    /** The most providers in an offer. */
    public static final int MAX_PROVIDERS = 16;

    /** The most bytes in a signed offer. */
    public static final int MAX_BYTES = 1 << 15;

    public static Offer parse(byte[] bytes) throws Failure {
        In in = In.versioned("offer", "", bytes);
        return in.end(new Offer(
                in.bytes(Mailbox.ADDRESS_BYTES),
                in.text(),
                Manifest.parse(in.vec16()),
                in.u64(),
                in.vec16(),
                in.vec16(),
                providers(in)));
    }

    private static List<Peer> providers(In in) throws Failure {
        int count = in.u8();
        in.require(count <= MAX_PROVIDERS, "more than " + MAX_PROVIDERS + " providers");
        List<Peer> providers = new ArrayList<>();
        while (providers.size() < count) {
            providers.add(Peer.read(in));
        }
        return List.copyOf(providers);
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter()
                .header("")
                .bytes(nonce)
                .text(path)
                .vec16(manifest.encode())
                .u64(time)
                .vec16(ticket)
                .vec16(sealedSecret)
                .u8(providers.size());
        providers.forEach(provider -> provider.write(out));
        return out.toBytes();
    }
}
