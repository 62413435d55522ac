package dev.sporf.prover.internal.http;

import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.internal.codec.FormatException;
import dev.sporf.prover.RequestHead;
import dev.sporf.prover.internal.node.Routes;
import dev.sporf.prover.internal.server.ServedSite;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where clients reach the application, which a proxy may have changed by the time a request arrives. Immutable. */
public final class PublicAddress {
    public record Host(String scheme, String authority) {
        String origin() {
            return scheme + "://" + authority;
        }

        private String name() {
            int colon = authority.lastIndexOf(':');
            return colon > authority.lastIndexOf(']') ? authority.substring(0, colon) : authority;
        }

        private String port() {
            String written = authority.substring(name().length());
            return !written.isEmpty() ? written : scheme.equals("https") ? ":443" : ":80";
        }
    }

    private final List<Host> hosts;
    private final String localPath;
    private final String publicPath;

    private PublicAddress(List<Host> hosts, String localPath, String publicPath) {
        this.hosts = hosts;
        this.localPath = localPath;
        this.publicPath = publicPath;
    }

    /** The path of an origin, or else {@code publicPath}, takes the place of the path on this server. */
    public static PublicAddress parse(List<String> origins, @Nullable String publicPath, String localPath) {
        List<URI> urls = origins.stream().map(PublicAddress::url).toList();
        List<String> paths = urls.stream()
                .map(url -> withoutLastSlash(url.getRawPath()))
                .distinct()
                .toList();
        if (paths.size() > 1) {
            throw new IllegalArgumentException("origin: all must have the same path");
        }
        String root = paths.isEmpty() || paths.get(0).isEmpty() ? null : paths.get(0);
        if (publicPath != null) {
            if (root != null || !publicPath.matches("/[!-~&&[^?#\"]]*")) {
                throw new IllegalArgumentException("public-path=" + publicPath
                        + ": must be a percent-encoded path that starts with /, and origin must have none");
            }
            root = withoutLastSlash(publicPath);
        }
        return new PublicAddress(
                urls.stream().map(PublicAddress::host).toList(), localPath, root == null ? localPath : root);
    }

    private static URI url(String origin) {
        String fault = "origin=" + origin + ": must be like https://shop.example, with a port and a path if need be";
        URI url;
        try {
            url = new URI(new URI(origin).toASCIIString());
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(fault, e);
        }
        if (!origin.matches("(?i)https?://[^@?#]+") || url.getHost() == null || url.getPort() > 0xFFFF) {
            throw new IllegalArgumentException(fault);
        }
        return url;
    }

    private static Host host(URI url) {
        return host(
                url.getScheme().toLowerCase(Locale.ROOT),
                url.getHost() + (url.getPort() <= 0 ? "" : ":" + url.getPort()));
    }

    /** In its one spelling, or as it is if it is no host at all. */
    private static Host host(String scheme, String authority) {
        try {
            return new Host(scheme, WebOrigin.parse(scheme + "://" + authority).authority());
        } catch (FormatException e) {
            return new Host(scheme, authority);
        }
    }

    private static String withoutLastSlash(String path) {
        return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
    }

    /** The configured origins; none if each request's own is taken. */
    public List<String> origins() {
        return hosts.stream().map(Host::origin).toList();
    }

    /** The application as the prover describes it to clients. Static files are served on the first origin. */
    public ServedSite servedSite(Function<String, @Nullable String> contentTypes) {
        return new ServedSite(hosts.isEmpty() ? null : hosts.get(0).origin(), publicPath, contentTypes);
    }

    /** The path of the endpoints in a client's URLs. */
    public String endpoint() {
        return publicPath + Routes.BASE;
    }

    /** The configured host that the request's Host names, or else the first. */
    public Host host(RequestHead request) {
        if (hosts.size() == 1) {
            return hosts.get(0);
        }
        Host seen = new Host(request.scheme(), request.authority());
        if (hosts.contains(seen)) {
            return seen;
        }
        if (hosts.isEmpty()) {
            return seen.authority().startsWith("[") ? host(seen.scheme(), seen.authority()) : seen;
        }
        // A proxy that ends TLS changes the scheme, and may add or drop the port.
        Host named = host(request.scheme(), request.authority());
        Host best = hosts.get(0);
        for (Host host : hosts) {
            if (likeness(host, named) > likeness(best, named)) {
                best = host;
            }
        }
        return best;
    }

    private static int likeness(Host configured, Host named) {
        if (!configured.name().equals(named.name())) {
            return 0;
        }
        boolean samePort = configured.authority().equals(named.authority())
                || configured.port().equals(named.port());
        return configured.equals(named) ? 3 : samePort ? 2 : 1;
    }

    /** The path that the client sent, given the one that arrived. */
    public String path(String received) {
        return publicPath.equals(localPath) || !received.startsWith(localPath)
                ? received
                : publicPath + received.substring(localPath.length());
    }
}
