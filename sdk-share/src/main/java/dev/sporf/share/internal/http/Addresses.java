package dev.sporf.share.internal.http;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.Optional;

/** Where calls come from. */
public final class Addresses {
    private Addresses() {}

    /** A request's remote address. Behind a proxy the text comes from a header, and a host name must not be looked up. */
    public static Optional<InetAddress> parse(String text) {
        // Between brackets the JDK looks nothing up, and it gives an IPv4-mapped address as IPv4.
        String ipv6 = text.contains(":") || !text.contains(".") ? text : "::ffff:" + text;
        String literal = ipv6.startsWith("[") ? ipv6 : "[" + ipv6 + "]";
        try {
            return Optional.of(InetAddress.getByName(literal));
        } catch (UnknownHostException e) {
            return Optional.empty();
        }
    }

    /** Names an IPv4 address, or an IPv6 /48, which is what one customer may have. */
    public static String network(InetAddress address) {
        byte[] bytes = address.getAddress();
        return HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 6));
    }
}
