package dev.sporf.it;

import static dev.sporf.it.RawUpload.BLOCK;
import static dev.sporf.it.RawUpload.CHUNKED;
import static dev.sporf.it.RawUpload.received;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.it.RawUpload.Answer;
import dev.sporf.servlet.SporfFilter;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a proof says of a body that is too long to wait for, stalls, breaks, awaits 100 Continue or is out of reach. */
class UnevenUploadTest {
    private static final byte[] HELLO = "hello".getBytes(ISO_8859_1);
    private static final String FIVE = "Content-Length: 5";
    private static final String TEN = "Content-Length: 10";
    private static final String EXPECT = FIVE + "\r\nExpect: 100-continue";
    private static final String FORM = "Content-Type: application/x-www-form-urlencoded\r\n";
    private static final String STRANGE = "X-Ahead: strange\r\n";
    private static final Case.Handler ECHO =
            c -> c.write(c.request().getInputStream().readAllBytes());

    /** Stands ahead of Sporf's filter. It may read a byte, or pose as a container that Sporf does not know. */
    private static final Filter AHEAD = (request, response, chain) -> {
        String order = String.valueOf(((HttpServletRequest) request).getHeader("X-Ahead"));
        if (order.equals("read")) {
            assertThat(request.getInputStream().read()).isNotNegative();
        }
        Object strange = Proxy.newProxyInstance(
                HttpServletRequest.class.getClassLoader(),
                new Class<?>[] {HttpServletRequest.class},
                (self, method, arguments) -> method.invoke(request, arguments));
        chain.doFilter(order.equals("strange") ? (HttpServletRequest) strange : request, response);
    };

    private static TestSite site;

    @BeforeAll
    static void start(@TempDir Path scratch) throws Exception {
        site = new TestSite(scratch, Map.of(), true, (context, settings) -> {
            var ahead = context.addFilter("ahead", AHEAD);
            ahead.setAsyncSupported(true);
            ahead.addMappingForUrlPatterns(EnumSet.of(DispatcherType.REQUEST), false, "/*");
            return SporfFilter.register(context, settings);
        });
    }

    @AfterAll
    static void stop() throws Exception {
        site.stop();
    }

    private static Answer post(String headers, String sent, Case.Handler handler) throws IOException {
        URI url = site.serve("uneven", handler);
        try (RawUpload connection = new RawUpload(url)) {
            return connection.post(url, headers, sent).answer();
        }
    }

    private static Case.Handler reading(int bytes) {
        return c -> c.write("read " + c.request().getInputStream().readNBytes(bytes).length);
    }

    @Test
    void aLongBodyIsReadOnlyToTheEndOfItsBlock() throws Exception {
        byte[] start = Call.bytes(BLOCK);
        long declared = 9L * BLOCK + 1;
        String length = "Content-Length: " + declared;

        assertThat(post(length, new String(start, ISO_8859_1), reading(5)).received())
                .isEqualTo(received(start, BLOCK, declared, "unread"));
        assertThat(post(length, "hello", c -> c.write("no")).received())
                .isEqualTo(received(start, 0, declared, "unread"));
    }

    @Test
    void aBodyThatStallsInItsFramingIsCoveredAsFarAsTheApplicationRead() throws Exception {
        assertThat(post(CHUNKED, "5\r\nhello\r\n1", reading(4)).received()).isEqualTo(received(HELLO, 5, -1, "unread"));
    }

    @Test
    void aBodyThatBreaksUnderTheApplicationIsBroken() throws Exception {
        Answer answer = post(CHUNKED, "5\r\nhello\r\nnonsense\r\n", c -> {
            try {
                ECHO.handle(c);
            } catch (IOException | RuntimeException e) {
                c.write("broke");
            }
        });
        // Tomcat answers by itself, with no proof.
        assertThat(answer.received()).isEqualTo(Container.isJetty() ? received(HELLO, 5, -1, "broken") : null);
    }

    @Test
    void aListenerThatStopsEarlyIsNotKeptWaiting() throws Exception {
        Answer answer = post(TEN, "hello", c -> {
            AsyncContext async = c.request().startAsync();
            ServletInputStream input = c.request().getInputStream();
            input.setReadListener(new ReadListener() {
                @Override
                public void onDataAvailable() throws IOException {
                    c.write(input.readNBytes(1));
                    async.complete();
                }

                @Override
                public void onAllDataRead() {}

                @Override
                public void onError(Throwable fault) {}
            });
        });
        assertThat(answer.body()).isEqualTo("h");
        assertThat(answer.received()).isEqualTo(received(HELLO, 5, 10, "unread"));
    }

    @Test
    void continueIsSentOnlyIfItWouldBeWithoutTheFilter() throws Exception {
        URI url = site.serve("refuse", c -> c.response().setStatus(403));
        try (RawUpload connection = new RawUpload(url)) {
            connection.post(url, EXPECT, "");
            if (!Container.isJetty()) {
                // Tomcat sends it before any filter runs.
                assertThat(connection.answer().status()).isEqualTo(100);
            }
            Answer answer = connection.answer();
            assertThat(answer.status()).isEqualTo(403);
            assertThat(answer.received()).isEqualTo(received(HELLO, 0, 5, "unread"));
        }
        try (RawUpload connection = new RawUpload(url)) {
            assertThat(connection
                            .post(site.serve("echo", ECHO), EXPECT, "")
                            .answer()
                            .status())
                    .isEqualTo(100);
            assertThat(connection.send("hello").answer().received()).isEqualTo(received(HELLO, 5, 5, "whole"));
        }
    }

    @Test
    void theNextRequestOnAConnectionIsUntouched() throws Exception {
        URI ignore = site.serve("ignore", c -> c.write("no"));
        URI async = site.serve("async", c -> c.dispatch(c.request().startAsync(), reading(1)));
        URI echo = site.serve("echo", ECHO);
        try (RawUpload connection = new RawUpload(echo)) {
            for (URI first : new URI[] {ignore, async}) {
                connection.post(first, CHUNKED, "5\r\nhello\r\n0\r\n\r\n").postPlain(echo, FIVE, "other");
                assertThat(connection.answer().received()).isEqualTo(received(HELLO, 5, -1, "whole"));
                Answer plain = connection.answer();
                assertThat(plain.body()).isEqualTo("other");
                assertThat(plain.received()).isNull();
            }
        }
    }

    @Test
    void anErrorPageFindsWhatTheApplicationLeft() throws Exception {
        Answer answer = post(FIVE, "hello", c -> {
            c.request().setAttribute(TestSite.ERROR_PAGE, ECHO);
            c.response().sendError(409);
        });
        // Jetty throws the body away first.
        assertThat(answer.body()).isEqualTo(Container.isJetty() ? "" : "hello");
        assertThat(answer.received()).isEqualTo(received(HELLO, 5, 5, "whole"));
    }

    @Test
    void aBodyThatWasReadAheadOfTheFilterIsBroken() throws Exception {
        Answer answer = post("X-Ahead: read\r\n" + FIVE, "hello", ECHO);
        assertThat(answer.body()).isEqualTo("ello");
        assertThat(answer.received()).isEqualTo(received(HELLO, 0, 5, "broken"));
    }

    @Test
    @Tag("jetty") // Tomcat inflates no request.
    void aBodyThatJettyInflatesIsCoveredAsItWasSent() throws Exception {
        byte[] coded = UploadCases.gzip(HELLO);

        Answer answer =
                post("Content-Encoding: gzip\r\nContent-Length: " + coded.length, new String(coded, ISO_8859_1), ECHO);

        assertThat(answer.body()).isEqualTo("hello");
        assertThat(answer.received()).isEqualTo(received(coded, coded.length, coded.length, "whole"));
    }

    @Test
    @Tag("tomcat") // Jetty serves no request that hides its own.
    void anotherContainerCoversWhatPassesTheStreamOrTheReader() throws Exception {
        Case.Handler line = c -> c.write(c.request().getReader().readLine());
        for (Case.Handler handler : new Case.Handler[] {ECHO, line, reading(2), c -> {}}) {
            assertThat(post(STRANGE + FIVE, "hello", handler).received()).isEqualTo(received(HELLO, 5, 5, "whole"));
            assertThat(post(STRANGE + CHUNKED, "5\r\nhello\r\n0\r\n\r\n", handler)
                            .received())
                    .isEqualTo(received(HELLO, 5, -1, "whole"));
        }
    }

    @Test
    @Tag("tomcat") // Jetty serves no request that hides its own.
    void anotherContainerCannotCoverAFormThatItParses() throws Exception {
        Case.Handler parameter = c -> c.write(c.request().getParameter("a"));

        Answer declared = post(STRANGE + FORM + FIVE, "a=bcd", parameter);
        Answer chunked = post(STRANGE + FORM + CHUNKED, "5\r\na=bcd\r\n0\r\n\r\n", parameter);

        assertThat(declared.body()).isEqualTo(chunked.body()).isEqualTo("bcd");
        assertThat(declared.received()).contains("end=broken");
        assertThat(chunked.received()).contains("end=broken");
    }
}
