package dev.sporf.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.Part;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The ways in which an application reads a request's body. Each answers with what it saw. */
final class UploadCases {
    /** Every body has this near its start, for a relay to change. */
    static final String MARK = "GOOD-MARK";

    private static final String FORM = "application/x-www-form-urlencoded";
    private static final byte[] JSON =
            ("{\"to\":\"GOOD-MARK\",\"note\":\"" + "Grüße ".repeat(20_000) + "\"}").getBytes(UTF_8);

    /**
     * @param headers names and values in turn
     * @param late whether the response leaves before the body has been read
     */
    record Upload(String name, List<String> headers, byte[] body, boolean late, Case.Handler handler) {
        Upload leavingEarly() {
            return new Upload(name, headers, body, true, handler);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private UploadCases() {}

    static List<Upload> all() throws IOException {
        return List.of(
                json("stream", c -> c.write(sum(input(c)))),
                json(
                        "single bytes",
                        c -> c.write("" + (char) input(c).read() + (char) input(c).read() + sum(input(c)))),
                json(
                        "reader",
                        c -> c.write("" + c.request().getReader().readLine().hashCode())),
                json("exact length, with no read of the end", c -> c.write(sum(input(c).readNBytes(JSON.length)))),
                json("in part", c -> c.write(sum(input(c).readNBytes(20)))),
                json("in part, then closed", c -> {
                    c.write(sum(input(c).readNBytes(20)));
                    input(c).close();
                }),
                json("not at all", c -> c.write("ignored")),
                json("not at all, with a 204", c -> c.response().setStatus(204)),
                json("not at all, with a length", c -> withLength(c, "ignored")),
                json("not at all, with a close", c -> {
                    c.print("ignored");
                    c.response().getWriter().close();
                }),
                json("not at all, with a redirect", c -> c.response().sendRedirect("/elsewhere")),
                json("after the response's last byte", c -> {
                    withLength(c, "accepted");
                    // Tomcat 11 has closed the request by now.
                    c.note(Container.hasServlet61() ? "" : sum(input(c)));
                }),
                json("unwrapped", c -> c.write(sum(unwrapped(c).getInputStream()))),
                json("over a forward", c -> {
                    String first = sum(input(c).readNBytes(20));
                    c.forward(next -> next.write(first + sum(input(next))));
                }),
                json("over an include", c -> {
                    c.include(next -> next.write(sum(input(next).readNBytes(20))));
                    c.write(sum(input(c)));
                }),
                json("on another thread", c -> {
                    AsyncContext async = c.request().startAsync();
                    c.elsewhere(() -> {
                        c.write(sum(input(c)));
                        async.complete();
                    });
                }),
                json("over two async cycles", UploadCases::overTwoCycles),
                json("by a listener", UploadCases::byListener),
                json("before an error page", c -> {
                    c.note(sum(input(c)));
                    c.response().sendError(409);
                }),
                json("after the response has left", c -> {
                            startEvents(c);
                            c.write(sum(input(c)));
                        })
                        .leavingEarly(),
                json("in part, and the response leaves", c -> {
                            String first = sum(input(c).readNBytes(20));
                            startEvents(c);
                            c.write(first);
                        })
                        .leavingEarly(),
                new Upload(
                        "compressed",
                        List.of("Content-Encoding", "gzip"),
                        gzip(JSON),
                        false,
                        c -> c.write(sum(new GZIPInputStream(input(c)).readNBytes(1000)))),
                form(
                        "form",
                        "to=GOOD-MARK&to=Gr%C3%BC%C3%9Fe&empty=&long=" + "x".repeat(100_000),
                        c -> parameters(c, c.request())),
                form("form, unwrapped", "to=GOOD-MARK", c -> parameters(c, unwrapped(c))),
                form(
                        "form, as a stream",
                        "to=GOOD-MARK",
                        c -> c.write(sum(input(c)) + c.request().getParameter("to"))),
                form("form with too many fields", "to=GOOD-MARK" + fields(12_000), UploadCases::parametersOrFault),
                form("form with a bad escape", "to=GOOD-MARK&bad=%zz", UploadCases::parametersOrFault),
                multipart("parts", 100_000, UploadCases::parts),
                multipart("parts, as parameters", 10, c -> parameters(c, c.request())),
                multipart("part past the limit", TestSite.MAX_PART_BYTES + 50_000, UploadCases::parts));
    }

    static String sum(InputStream stream) throws IOException {
        CRC32 sum = new CRC32();
        byte[] piece = new byte[16_384];
        long length = 0;
        for (int count; (count = stream.read(piece)) >= 0; length += count) {
            sum.update(piece, 0, count);
        }
        return length + ":" + sum.getValue();
    }

    /** Stored and not deflated, so that the mark shows. */
    static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream coded = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(coded) {
            {
                def.setLevel(Deflater.NO_COMPRESSION);
            }
        }) {
            out.write(plain);
        }
        return coded.toByteArray();
    }

    private static String sum(byte[] bytes) {
        return bytes.length + ":" + Arrays.hashCode(bytes);
    }

    private static Upload json(String name, Case.Handler handler) {
        return new Upload(name, List.of("Content-Type", "application/json; charset=UTF-8"), JSON, false, handler);
    }

    private static Upload form(String name, String body, Case.Handler handler) {
        return new Upload(name, List.of("Content-Type", FORM), body.getBytes(ISO_8859_1), false, handler);
    }

    private static Upload multipart(String name, int fileBytes, Case.Handler handler) {
        String body = "--Edge\r\nContent-Disposition: form-data; name=\"to\"\r\n\r\nGOOD-MARK\r\n"
                + "--Edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.bin\"\r\n\r\n"
                + new String(Call.bytes(fileBytes), ISO_8859_1) + "\r\n--Edge--\r\n";
        List<String> type = List.of("Content-Type", "multipart/form-data; boundary=Edge");
        return new Upload(name, type, body.getBytes(ISO_8859_1), false, handler);
    }

    private static String fields(int count) {
        StringBuilder fields = new StringBuilder();
        for (int i = 0; i < count; i++) {
            fields.append("&f").append(i).append('=');
        }
        return fields.toString();
    }

    private static ServletInputStream input(Call call) throws IOException {
        return call.request().getInputStream();
    }

    private static ServletRequest unwrapped(Call call) {
        ServletRequest request = call.request();
        while (request instanceof ServletRequestWrapper wrapper) {
            request = wrapper.getRequest();
        }
        return request;
    }

    private static void withLength(Call call, String text) throws IOException {
        call.response().setContentLength(text.length());
        call.write(text);
        call.response().flushBuffer();
    }

    private static void startEvents(Call call) throws IOException {
        call.response().setContentType("text/event-stream");
        call.response().flushBuffer();
    }

    private static void parameters(Call call, ServletRequest request) throws IOException {
        TreeMap<String, List<String>> all = new TreeMap<>();
        request.getParameterMap().forEach((name, values) -> all.put(name, List.of(values)));
        call.write(all.size() + ":" + all.hashCode() + all.get("to"));
    }

    private static void parametersOrFault(Call call) throws IOException {
        try {
            parameters(call, call.request());
        } catch (RuntimeException e) {
            call.write(e.toString());
        }
    }

    private static void parts(Call call) throws IOException {
        try {
            for (Part part : call.request().getParts()) {
                call.write(part.getName() + "/" + part.getSubmittedFileName() + "/" + sum(part.getInputStream()));
            }
        } catch (ServletException | RuntimeException e) {
            call.write(e.getClass().getName());
        }
    }

    private static void overTwoCycles(Call call) throws IOException {
        String first = sum(input(call).readNBytes(20));
        AsyncContext async = call.request().startAsync();
        call.elsewhere(() -> {
            String second = sum(input(call).readNBytes(30_000));
            call.dispatch(
                    async,
                    next -> next.dispatch(
                            next.request().startAsync(), last -> last.write(first + second + sum(input(last)))));
        });
    }

    private static void byListener(Call call) throws IOException {
        AsyncContext async = call.request().startAsync();
        ServletInputStream input = input(call);
        ByteArrayOutputStream seen = new ByteArrayOutputStream();
        input.setReadListener(new ReadListener() {
            @Override
            public void onDataAvailable() throws IOException {
                byte[] piece = new byte[5000];
                for (int count; input.isReady() && (count = input.read(piece)) >= 0; ) {
                    seen.write(piece, 0, count);
                }
            }

            @Override
            public void onAllDataRead() throws IOException {
                call.write(sum(seen.toByteArray()));
                async.complete();
            }

            @Override
            public void onError(Throwable fault) {
                call.note(fault);
                async.complete();
            }
        });
    }
}
