package dev.sporf.it;

import static dev.sporf.it.Case.signed;
import static dev.sporf.it.Case.unproved;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.Cookie;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** Statuses, headers, redirects and errors. */
final class HeaderCases {
    private HeaderCases() {}

    static Stream<Case> all() {
        return Stream.of(
                        headers(),
                        statuses(),
                        redirects(),
                        errors(),
                        Container.hasServlet61() ? servlet61() : List.<Case>of())
                .flatMap(List::stream);
    }

    private static List<Case> headers() {
        return List.of(
                signed("all-setters", c -> {
                    c.response().setHeader("X-One", "a");
                    c.response().addHeader("X-One", "b");
                    c.response().setIntHeader("X-Number", 1);
                    c.response().addIntHeader("X-Number", 2);
                    c.response().setDateHeader("Expires", 0);
                    c.response().addDateHeader("X-Date", 1000);
                    c.response().addCookie(new Cookie("flavour", "plain"));
                    c.note(c.response().getHeaders("x-one"));
                    c.note(c.response().getHeaderNames());
                    c.note(c.response().containsHeader("X-Number"));
                    c.note(c.response().encodeURL("/a"));
                    c.write("body");
                }),
                signed("covered-fields", c -> {
                    c.response().setHeader("Content-Type", "text/csv; header=present");
                    c.response().setHeader("Content-Disposition", "  attachment; filename=a.csv ");
                    c.response().setHeader("Refresh", "5");
                    c.response().addHeader("Content-Security-Policy", "default-src 'self'");
                    c.response().addHeader("Content-Security-Policy", "img-src *");
                    c.write("a,b");
                }),
                signed("covered-field-twice", c -> {
                    c.response().addHeader("Content-Security-Policy", "default-src 'self'");
                    c.response().addHeader("Content-Security-Policy", "default-src 'self'");
                }),
                signed(
                        "field-in-latin-1",
                        c -> c.response().setHeader("Content-Disposition", "inline; filename=é.txt")),
                signed(
                        "field-past-latin-1",
                        c -> c.response().setHeader("Content-Disposition", "inline; filename=世.txt")),
                signed("field-with-line-break", c -> c.response().setHeader("Refresh", "5;\r\nurl=/a")),
                signed("public", c -> {
                    c.response().setHeader("Cache-Control", "max-age=60, public");
                    c.write("body");
                }));
    }

    private static List<Case> statuses() {
        return List.of(
                signed("status-404", c -> {
                    c.response().setStatus(404);
                    c.write("no such order");
                }),
                signed("status-204", c -> {
                    c.response().setStatus(204);
                    c.response().setContentType("text/plain");
                }),
                signed("status-204-with-body", c -> {
                    c.response().setStatus(204);
                    c.write("dropped");
                }),
                signed("status-205-with-body", c -> {
                    c.response().setStatus(205);
                    c.response().setContentType("text/plain");
                    c.write("not allowed");
                }),
                signed("status-206", c -> {
                    c.response().setStatus(206);
                    c.response().setHeader("Content-Range", "bytes 0-3/10");
                    c.write("0123");
                }),
                unproved("status-304", c -> {
                    c.response().setStatus(304);
                    c.response().setHeader("ETag", "\"1\"");
                }));
    }

    private static List<Case> redirects() {
        Stream<Case> targets = Stream.of(
                        "https://other.example/a?b=c",
                        "/rooted?x=/../y",
                        "sibling",
                        "../up/./there#top",
                        "//host/a",
                        "?page=2")
                .map(target -> signed(
                        "redirect-" + target.replaceAll("\\W+", "-"),
                        c -> c.response().sendRedirect(target)));
        Stream<Case> others = Stream.of(
                signed("redirect-between-writes", c -> {
                    c.response().setContentType("text/plain");
                    c.print("dropped");
                    c.response().sendRedirect("/next");
                    c.note(c.response().isCommitted());
                    c.note(c.response().getStatus());
                    c.print("ignored");
                    c.response().setHeader("X-Late", "1");
                }),
                signed("redirect-then-writer", c -> {
                    c.response().sendRedirect("/next");
                    c.print("ignored");
                }),
                signed("redirect-after-post", c -> {
                            c.request().getInputStream().readAllBytes();
                            c.response().sendRedirect("/next");
                        })
                        .by("POST"));
        return Stream.concat(targets, others).toList();
    }

    /** The application maps a page to 409 and to 500. */
    private static List<Case> errors() {
        return List.of(
                signed("error-mapped", c -> {
                    c.write("dropped");
                    c.response().sendError(409, "taken");
                    c.note(c.response().isCommitted());
                }),
                signed("error-mapped-after-post", c -> {
                            c.request().getInputStream().readAllBytes();
                            c.response().sendError(409);
                        })
                        .by("POST"),
                unproved("error-unmapped", c -> {
                    c.print("dropped");
                    c.response().sendError(403);
                }),
                signed("exception", c -> {
                    c.write("dropped");
                    throw new ServletException("on purpose");
                }),
                signed("exception-with-writer", c -> {
                    c.response().setContentType("text/plain;charset=UTF-16");
                    c.print("dropped");
                    throw new IllegalArgumentException("on purpose");
                }));
    }

    private static List<Case> servlet61() {
        return List.of(
                signed("redirect-with-status", c -> c.response().sendRedirect("/next", 308)),
                signed("redirect-keeping-body", c -> {
                    c.write("moved");
                    c.response().sendRedirect("/next", false);
                }),
                signed("redirect-with-status-and-body", c -> {
                    c.print("moved");
                    c.response().sendRedirect("/next", 303, false);
                    c.print("ignored");
                }),
                signed("charset-object", c -> {
                    c.response().setContentType("text/plain");
                    c.response().setCharacterEncoding(StandardCharsets.UTF_8);
                    c.response().getOutputStream().write(ByteBuffer.wrap(Call.bytes(100)));
                    c.response().flushBuffer();
                    c.response().setCharacterEncoding(StandardCharsets.UTF_16);
                }));
    }
}
