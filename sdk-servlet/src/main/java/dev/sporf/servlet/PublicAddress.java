package dev.sporf.servlet;

import dev.sporf.prover.internal.node.Routes;
import jakarta.servlet.http.HttpServletRequest;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where clients reach the application, which a proxy may have changed by the time a request arrives. Immutable. */
final class PublicAddress {
    record Site(String scheme, String authority) {
        String origin() {
            return scheme + "://" + authority;
        }
    }

    private final List<Site> sites;
    private final String contextPath;
    private final String publicPath;

    private PublicAddress(List<Site> sites, String contextPath, String publicPath) {
        this.sites = sites;
        this.contextPath = contextPath;
        this.publicPath = publicPath;
    }

    /** The path of an origin, or else {@code publicPath}, takes the place of the context path. */
    static PublicAddress parse(List<String> origins, @Nullable String publicPath, String contextPath) {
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
                urls.stream().map(PublicAddress::site).toList(), contextPath, root == null ? contextPath : root);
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

    private static Site site(URI url) {
        return site(url.getScheme().toLowerCase(Locale.ROOT), url.getHost().toLowerCase(Locale.ROOT), url.getPort());
    }

    private static Site site(String scheme, String host, int port) {
        boolean isDefault = port <= 0 || port == (scheme.equals("https") ? 443 : 80);
        return new Site(scheme, isDefault ? host : host + ":" + port);
    }

    private static String withoutLastSlash(String path) {
        return path.endsWith("/") ? path.substring(0, path.length() - 1) : path;
    }

    /** The configured origins; none if each request's own is taken. */
    List<String> origins() {
        return sites.stream().map(Site::origin).toList();
    }

    /** The application's root in a client's URLs, with no slash at the end. */
    String root() {
        return publicPath;
    }

    /** The path of the endpoints in a client's URLs. */
    String endpoint() {
        return publicPath + Routes.BASE;
    }

    /** The configured site that the request's Host names, or else the first. */
    Site site(HttpServletRequest request) {
        if (sites.size() == 1) {
            return sites.get(0);
        }
        Site seen = seen(request);
        if (sites.isEmpty() || sites.contains(seen)) {
            return seen;
        }
        return sites.stream()
                .filter(site -> site.authority().equalsIgnoreCase(seen.authority())
                        || site.authority().equalsIgnoreCase(request.getHeader("Host")))
                .findFirst()
                .orElse(sites.get(0));
    }

    /** The site that the container takes the request to be for. */
    static Site seen(HttpServletRequest request) {
        String name = request.getServerName();
        String host = name.indexOf(':') >= 0 && !name.startsWith("[") ? "[" + name + "]" : name;
        return site(request.getScheme(), host, request.getServerPort());
    }

    /** The path that the client sent, given the one that arrived. */
    String path(String received) {
        return publicPath.equals(contextPath) || !received.startsWith(contextPath)
                ? received
                : publicPath + received.substring(contextPath.length());
    }
}
