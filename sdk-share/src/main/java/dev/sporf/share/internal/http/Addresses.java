package dev.sporf.share.internal.http;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/** Where calls come from. */
public final class Addresses {
    private static final Pattern LITERAL = Pattern.compile("\\d+(\\.\\d+){3}|\\[?[\\p{XDigit}.]*:[\\p{XDigit}:.]+]?");

    private Addresses() {}

    /** A request's remote address. Behind a proxy the text comes from a header, and a host name must not be looked up. */
    public static Optional<InetAddress> parse(String text) {
        try {
            return LITERAL.matcher(text).matches() ? Optional.of(InetAddress.getByName(text)) : Optional.empty();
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
