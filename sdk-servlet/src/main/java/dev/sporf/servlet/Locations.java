package dev.sporf.servlet;

import dev.sporf.prover.RequestHead;
import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Location that the container would give a redirect. Every form leads a client to the same URL: Tomcat sends the
 * target as it is or makes it absolute, and Jetty resolves it against the request's path.
 */
record Locations(Dialect dialect, boolean alwaysAbsolute) {
    private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:");
    private static final Pattern PATH = Pattern.compile("[^?#]*");

    /** A backslash, a control character, credentials or an empty segment: what Jetty refuses to redirect to. */
    private static final Pattern SUSPECT =
            Pattern.compile("[^?#]*?[\\\\\\p{Cntrl}]|([^/?#:]*+:)?//[^/?#@]*+@|(?!" + SCHEME + ")[^?#]+?//");

    /** Whether the container must judge this target itself, lest the filter send a redirect that it would refuse. */
    static boolean needsContainersJudgement(String target, Dialect dialect) {
        return dialect == Dialect.JETTY && SUSPECT.matcher(target).lookingAt();
    }

    static Locations of(ServletContext context) {
        Dialect dialect = Dialect.of(context);
        return new Locations(dialect, dialect == Dialect.TOMCAT && !usesRelativeRedirects(context));
    }

    /** Spring Boot turns this setting of Tomcat's off, and the Servlet API does not show it. */
    private static boolean usesRelativeRedirects(ServletContext context) {
        try {
            Object resources = context.getAttribute("org.apache.catalina.resources");
            if (resources == null) {
                return true;
            }
            Object application = resources.getClass().getMethod("getContext").invoke(resources);
            return (Boolean)
                    application.getClass().getMethod("getUseRelativeRedirects").invoke(application);
        } catch (ReflectiveOperationException e) {
            Services.LOG.log(Level.DEBUG, "Sporf: redirects stay relative", e);
            return true;
        }
    }

    String resolve(String target, HttpServletRequest request) {
        if (SCHEME.matcher(target).lookingAt()) {
            return target;
        }
        if (alwaysAbsolute
                || (dialect == Dialect.TOMCAT && request.getProtocol().equals("HTTP/1.0"))) {
            RequestHead head = RequestHeads.of(request);
            return head.scheme() + ":"
                    + (target.startsWith("//") ? target : "//" + head.authority() + rooted(target, head.path()));
        }
        return dialect == Dialect.JETTY ? rooted(target, request.getRequestURI()) : target;
    }

    private static String rooted(String target, String requestPath) {
        String joined =
                target.startsWith("/") ? target : requestPath.substring(0, requestPath.lastIndexOf('/') + 1) + target;
        return PATH.matcher(joined).replaceFirst(path -> Matcher.quoteReplacement(withoutDotSegments(path.group())));
    }

    private static String withoutDotSegments(String path) {
        Deque<String> kept = new ArrayDeque<>();
        for (String segment : path.split("/", -1)) {
            if (segment.equals("..")) {
                if (kept.size() <= 1) {
                    throw new IllegalStateException("a redirect's path cannot be above the root");
                }
                kept.removeLast();
            } else if (!segment.equals(".")) {
                kept.addLast(segment);
            }
        }
        return String.join("/", kept) + (path.endsWith("/.") || path.endsWith("/..") ? "/" : "");
    }
}
