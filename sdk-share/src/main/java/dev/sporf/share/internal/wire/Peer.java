package dev.sporf.share.internal.wire;

import dev.sporf.KeyId;
import dev.sporf.internal.codec.ByteWriter;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;

/** A provider, as the origin lists it. It has no host name, and its URL's scheme and path are fixed. */
public record Peer(InetAddress address, int port, KeyId key) {
    /** Where every provider answers. */
    public static final String PATH = "/.well-known/sporf-share";

    /** Ports below this belong to other services. */
    public static final int MIN_PORT = 1024;

    /** How widely an address can be reached. */
    public enum Scope {
        /** Link-local, multicast, reserved, or another address in disguise. Never contacted. */
        NONE,
        LOOPBACK,
        PRIVATE,
        PUBLIC;

        public static Scope of(InetAddress address) {
            if (address.isLoopbackAddress()) {
                return LOOPBACK;
            }
            byte[] bytes = address.getAddress();
            int first = Byte.toUnsignedInt(bytes[0]);
            int prefix = first << 8 | Byte.toUnsignedInt(bytes[1]);
            if (address instanceof Inet4Address) {
                if (first == 0 || first >= 224 || address.isLinkLocalAddress()) {
                    return NONE;
                }
                boolean carrier = (prefix & 0xffc0) == 0x6440; // 100.64.0.0/10
                return address.isSiteLocalAddress() || carrier ? PRIVATE : PUBLIC;
            }
            if ((first & 0xfe) == 0xfc) {
                return PRIVATE;
            }
            boolean tunnel = prefix == 0x2002 || (prefix == 0x2001 && bytes[2] == 0 && bytes[3] == 0);
            return (first & 0xe0) == 0x20 && !tunnel ? PUBLIC : NONE;
        }
    }

    /** Whether an origin of that scope may send a client here: never to a place more private than itself. */
    public boolean isReachableFrom(Scope origin) {
        Scope scope = Scope.of(address);
        return port >= MIN_PORT && scope != Scope.NONE && scope.compareTo(origin) >= 0;
    }

    public URI url() {
        String host = address instanceof Inet4Address ? address.getHostAddress() : "[" + address.getHostAddress() + "]";
        return URI.create("http://" + host + ":" + port + PATH);
    }

    static Peer read(In in) throws Failure {
        byte[] address = in.vec16();
        try {
            InetAddress parsed = InetAddress.getByAddress(address);
            in.require(parsed.getAddress().length == address.length, "an IPv4 address is written as IPv6");
            return new Peer(parsed, in.u16(), in.keyId());
        } catch (UnknownHostException e) {
            throw in.malformed("an address has 4 or 16 bytes");
        }
    }

    void write(ByteWriter out) {
        out.vec16(address.getAddress()).u16(port).bytes(key.toBytes());
    }
}
