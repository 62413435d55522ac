package dev.sporf.chat;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Keeps other sites out of the page and away from the API. Thread-safe. */
final class Guard extends HttpFilter {
    private static final String CONTENT_SECURITY_POLICY = "default-src 'none'; script-src 'self'; style-src 'self';"
            + " img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'";

    private final List<String> origins;

    Guard(List<String> origins) {
        this.origins = List.copyOf(origins);
    }

    @Override
    protected void doFilter(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        response.setHeader("Content-Security-Policy", CONTENT_SECURITY_POLICY);
        response.setHeader("X-Content-Type-Options", "nosniff");
        Optional<String> objection = objection(request);
        if (objection.isEmpty()) {
            chain.doFilter(request, response);
        } else {
            response.setStatus(403);
            response.setContentType("text/plain;charset=utf-8");
            response.getWriter().println(objection.get());
        }
    }

    private Optional<String> objection(HttpServletRequest request) {
        // Another site can point its own name at this address, and would then count as the same origin.
        String own = request.getScheme() + "://" + header(request, "Host", "");
        if (!origins.contains(own)) {
            return Optional.of("This server answers only at " + String.join(" and ", origins));
        }
        if (Set.of("GET", "HEAD").contains(request.getMethod())) {
            return Optional.empty();
        }
        // No form can send JSON, and another site's script would need a preflight, which is refused here.
        boolean isJson = header(request, "Content-Type", "").matches("application/json *(;.*)?");
        return isJson && header(request, "Origin", own).equals(own)
                ? Optional.empty()
                : Optional.of("A write must be application/json, and not come from another site");
    }

    private static String header(HttpServletRequest request, String name, String otherwise) {
        return Objects.requireNonNullElse(request.getHeader(name), otherwise).toLowerCase(Locale.ROOT);
    }
}
