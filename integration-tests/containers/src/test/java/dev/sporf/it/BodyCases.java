package dev.sporf.it;

import static dev.sporf.it.Case.followUp;
import static dev.sporf.it.Case.signed;
import static dev.sporf.it.Case.unproved;

import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;

/** Streams, writers, buffers and lengths. */
final class BodyCases {
    private static final String TEXT = "Grüße, 世界, привет \uD83D\uDE00 end";
    private static final int PAST_CONTAINER_BUFFER = 100_000;
    private static final int PAST_FILTER_BUFFER = 3_000_000;

    private BodyCases() {}

    static Stream<Case> all() {
        return Stream.of(streams(), writers(), charsets(), commits(), lengths(), codings())
                .flatMap(List::stream);
    }

    private static List<Case> streams() {
        return List.of(
                signed("empty", c -> {}),
                signed("bytes", c -> c.write(Call.bytes(2500))),
                signed("post", c -> c.write(c.request().getInputStream().readAllBytes()))
                        .by("POST"),
                signed("byte-by-byte", c -> {
                    for (byte value : Call.bytes(20_000)) {
                        c.response().getOutputStream().write(value);
                    }
                }),
                signed("one-large-write", c -> c.write(Call.bytes(20_000))),
                signed("past-container-buffer", c -> c.write(Call.bytes(PAST_CONTAINER_BUFFER))),
                followUp("past-filter-buffer", c -> {
                    for (int i = 0; i < 30; i++) {
                        c.write(Call.bytes(PAST_CONTAINER_BUFFER + i));
                    }
                }),
                signed("stream-print", c -> {
                    c.response().setCharacterEncoding("UTF-8");
                    c.response().getOutputStream().println("Grüße");
                    c.response().getOutputStream().print(42);
                }),
                signed("close-then-header", c -> {
                    c.write("body");
                    c.response().getOutputStream().close();
                    c.note(c.response().isCommitted());
                    c.response().setHeader("X-Late", "1");
                }),
                signed("stream-then-writer", c -> {
                    c.write("body");
                    c.attempt(() -> c.response().getWriter());
                    c.note(c.response().getOutputStream().equals(c.response().getOutputStream()));
                }),
                signed("trailers", c -> {
                    c.response().setTrailerFields(() -> Map.of("x-sum", "1"));
                    c.write("body");
                }));
    }

    private static List<Case> writers() {
        return List.of(
                signed("writer-default-charset", c -> {
                    c.response().setContentType("text/plain");
                    c.print(TEXT);
                    c.note(c.response().getContentType());
                }),
                signed("writer-no-type", c -> c.print(TEXT)),
                signed("writer-json", c -> {
                    c.response().setContentType("application/json");
                    c.print(TEXT);
                }),
                signed("writer-image", c -> {
                    c.response().setContentType("image/svg+xml");
                    c.print(TEXT);
                }),
                signed("writer-then-charset", c -> {
                    PrintWriter writer = c.response().getWriter();
                    c.response().setContentType("text/html;charset=UTF-8");
                    c.response().setCharacterEncoding("UTF-16");
                    writer.println(TEXT);
                    c.note(c.response().getCharacterEncoding());
                    c.attempt(() -> c.response().getOutputStream());
                }),
                signed("writer-locale", c -> {
                    c.response().setContentType("text/plain");
                    c.response().setLocale(Locale.GERMANY);
                    c.response().getWriter().printf("%,.2f", 1234.5);
                    c.note(c.response().getLocale());
                }),
                signed("writer-check-error", c -> {
                    c.print("body");
                    c.note(c.response().getWriter().checkError());
                    c.note(c.response().isCommitted());
                }),
                signed("writer-check-error-between-writes", c -> {
                    PrintWriter writer = c.response().getWriter();
                    for (int i = 0; i < 3; i++) {
                        writer.print("line " + i);
                        c.note(writer.checkError());
                    }
                    writer.close();
                    c.note(writer.checkError());
                }),
                signed("writer-close", c -> {
                    c.print("body");
                    c.response().getWriter().close();
                    c.print("ignored");
                }),
                signed("writer-within-tomcats-two-buffers", c -> {
                    for (int i = 0; i < 120; i++) {
                        c.print("x".repeat(100));
                    }
                    c.response().setHeader("X-Late", "1");
                }),
                signed("writer-reset-buffer", c -> {
                    c.response().setContentType("text/plain;charset=UTF-8");
                    c.print("dropped");
                    c.response().resetBuffer();
                    c.print(TEXT);
                }),
                signed("writer-reset-to-stream", c -> {
                    c.print("dropped");
                    c.response().reset();
                    c.write(TEXT);
                }),
                signed("writer-reset-to-other-charset", c -> {
                    c.response().setContentType("text/plain;charset=ISO-8859-1");
                    c.print("dropped");
                    c.response().reset();
                    c.response().setContentType("text/plain;charset=UTF-8");
                    c.print(TEXT);
                }),
                followUp("writer-past-filter-buffer", c -> {
                    c.response().setContentType("text/plain;charset=UTF-8");
                    c.print(TEXT.repeat(PAST_FILTER_BUFFER / TEXT.length()));
                }));
    }

    private static List<Case> charsets() {
        return Stream.of("UTF-8", "UTF-16", "UTF-16LE", "US-ASCII", "KOI8-R", "Shift_JIS", "ISO-2022-JP", "GB18030")
                .map(charset -> signed("writer-" + charset, c -> {
                    c.response().setContentType("text/plain;charset=" + charset);
                    for (int i = 0; i < 500; i++) {
                        c.print(TEXT + " 世界");
                    }
                }))
                .toList();
    }

    private static List<Case> commits() {
        return List.of(
                signed("flush-after-json", c -> {
                    c.response().setContentType("application/json");
                    c.write("{\"ok\":true}");
                    c.response().getOutputStream().flush();
                    c.response().flushBuffer();
                }),
                signed("changes-after-flush", c -> {
                    c.write("first");
                    c.note(c.response().isCommitted());
                    c.response().flushBuffer();
                    changeAfterCommit(c);
                }),
                signed("changes-after-overflow", c -> {
                    c.write(Call.bytes(PAST_CONTAINER_BUFFER));
                    changeAfterCommit(c);
                }),
                followUp("writer-after-flush", c -> {
                    c.response().setContentType("text/plain");
                    c.response().flushBuffer();
                    c.print(TEXT);
                }),
                followUp("session-after-flush", c -> {
                    c.response().flushBuffer();
                    c.attempt(() -> c.request().getSession());
                }),
                signed("buffer-size", c -> {
                    c.response().setBufferSize(2 * PAST_CONTAINER_BUFFER);
                    c.note(c.response().getBufferSize());
                    for (int i = 0; i < 100; i++) {
                        c.write(Call.bytes(1000));
                    }
                    c.attempt(() -> c.response().setBufferSize(10));
                    c.note(c.response().isCommitted());
                    c.response().setHeader("X-Late", "1");
                }),
                signed("reset", c -> {
                    c.response().setStatus(418);
                    c.response().setHeader("X-Dropped", "1");
                    c.response().setContentLength(100);
                    c.write("dropped");
                    c.response().reset();
                    c.write("kept");
                }));
    }

    private static void changeAfterCommit(Call c) throws Exception {
        c.note(c.response().isCommitted());
        c.response().setStatus(500);
        c.response().setHeader("X-Late", "1");
        c.response().setContentType("text/html");
        c.response().setContentLength(1);
        c.attempt(() -> c.response().reset());
        c.attempt(() -> c.response().resetBuffer());
        c.attempt(() -> c.response().setBufferSize(10));
        c.attempt(() -> c.response().sendError(500));
        c.attempt(() -> c.response().sendRedirect("/elsewhere"));
        c.attempt(() -> c.forward(next -> next.write("forwarded")));
        c.write("second");
    }

    private static List<Case> lengths() {
        return List.of(
                signed("length-first", c -> {
                    c.response().setContentLength(10);
                    c.write("12345");
                    c.note(c.response().isCommitted());
                    c.note(c.response().containsHeader("Content-Length"));
                    c.note(c.response().getHeader("Content-Length"));
                    c.response().setHeader("X-Between", "1");
                    c.write("67890");
                    c.note(c.response().isCommitted());
                    c.response().setHeader("X-Late", "1");
                }),
                signed("length-as-header-with-flush", c -> {
                    c.response().setHeader("content-length", "10");
                    c.write("12345");
                    c.response().flushBuffer();
                    c.write("67890");
                }),
                signed("length-last", c -> {
                    c.write("12345");
                    c.response().setContentLength(5);
                    c.note(c.response().isCommitted());
                }),
                signed("length-zero", c -> {
                    c.response().setContentLength(0);
                    c.response().setStatus(201);
                }),
                signed("length-withdrawn", c -> {
                    c.response().setContentLength(3);
                    c.response().setContentLength(-1);
                    c.write("123");
                    c.write("45");
                }),
                followUp("length-past-filter-buffer", c -> {
                    c.response().setContentLengthLong(PAST_FILTER_BUFFER);
                    c.write(Call.bytes(PAST_FILTER_BUFFER));
                }),
                signed("head", c -> c.write(Call.bytes(2500))).by("HEAD"),
                signed("head-with-length", c -> c.response().setContentLength(PAST_FILTER_BUFFER))
                        .by("HEAD"),
                signed("head-past-filter-buffer", c -> {
                            c.response().setContentLength(PAST_FILTER_BUFFER);
                            c.write(Call.bytes(PAST_FILTER_BUFFER));
                        })
                        .by("HEAD"));
    }

    private static List<Case> codings() {
        return List.of(
                signed("own-gzip", c -> gzip(c, 10_000)),
                followUp("own-gzip-past-filter-buffer", c -> gzip(c, PAST_FILTER_BUFFER)),
                signed("own-deflate", c -> {
                    c.response().setHeader("Content-Encoding", "deflate");
                    try (OutputStream out =
                            new DeflaterOutputStream(c.response().getOutputStream())) {
                        out.write(Call.bytes(10_000));
                    }
                }),
                unproved("own-brotli", c -> {
                    c.response().setHeader("Content-Encoding", "br");
                    c.write(Call.bytes(100));
                }));
    }

    private static void gzip(Call c, int length) throws Exception {
        c.response().setHeader("Content-Encoding", "gzip");
        try (OutputStream out = new GZIPOutputStream(c.response().getOutputStream())) {
            out.write(Call.bytes(length));
        }
    }
}
