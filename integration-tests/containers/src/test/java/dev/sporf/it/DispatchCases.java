package dev.sporf.it;

import static dev.sporf.it.Case.followUp;
import static dev.sporf.it.Case.signed;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;

/** Forwards, includes and async cycles. */
final class DispatchCases {
    private static final int SHORT_TIMEOUT_MILLIS = 20;

    private DispatchCases() {}

    static Stream<Case> all() {
        return Stream.of(forwards(), async(), timeouts()).flatMap(List::stream);
    }

    private static List<Case> forwards() {
        return List.of(
                signed("forward", c -> {
                    c.write("dropped");
                    c.forward(next -> next.write("forwarded"));
                    c.note(c.response().isCommitted());
                }),
                signed("forward-to-writer", c -> {
                    c.forward(next -> next.print("forwarded"));
                    c.response().setHeader("X-Late", "1");
                    c.print("ignored");
                }),
                signed(
                        "forward-to-nothing",
                        c -> c.forward(next -> next.response().setContentType("text/plain"))),
                signed("forward-twice", c -> c.forward(next -> next.forward(last -> last.write("forwarded")))),
                signed(
                        "forward-to-redirect",
                        c -> c.forward(next -> next.response().sendRedirect("sibling"))),
                signed(
                        "forward-to-error",
                        c -> c.forward(next -> next.response().sendError(409))),
                signed(
                        "forward-through-wrapper",
                        c -> c.with(new HttpServletResponseWrapper(c.response()))
                                .forward(next -> next.print("forwarded"))),
                signed(
                        "forward-through-signing-off-wrapper",
                        c -> c.with(new SigningOff(c.response())).forward(next -> next.print("forwarded"))),
                signed("forward-into-string", c -> {
                    StringWriter captured = new StringWriter();
                    c.with(new Capturing(c.response(), captured)).forward(next -> next.print("forwarded"));
                    c.write("<" + captured + ">");
                }),
                signed("include", c -> {
                    c.print("before ");
                    c.include(next -> {
                        next.response().setHeader("Refresh", "1");
                        next.response().setContentLength(3);
                        next.print("included");
                    });
                    c.print(" after");
                }),
                signed("include-sets-buffer-size", c -> {
                    c.include(next -> next.attempt(() -> next.response().setBufferSize(200_000)));
                    c.note(c.response().getBufferSize());
                    c.print("begun ");
                    c.include(next -> next.attempt(() -> next.response().setBufferSize(300_000)));
                    c.response().flushBuffer();
                    c.include(next -> next.attempt(() -> next.response().setBufferSize(400_000)));
                    c.note(c.response().getBufferSize());
                }),
                signed("include-tries-to-end-the-response", c -> {
                    c.print("before ");
                    c.include(next -> {
                        next.attempt(() -> next.response().reset());
                        next.attempt(() -> next.response().sendError(409));
                        next.attempt(() -> next.response().sendRedirect("/next"));
                    });
                    c.print(" after");
                }),
                followUp("include-past-filter-buffer", c -> c.include(next -> next.write(Call.bytes(2_000_000)))));
    }

    private static List<Case> async() {
        return List.of(
                signed("async-complete-elsewhere", c -> {
                    AsyncContext context = c.request().startAsync();
                    c.note(context.hasOriginalRequestAndResponse());
                    c.note(c.request().getAsyncContext().equals(context));
                    c.elsewhere(() -> {
                        Call.write(context.getResponse(), "later");
                        context.complete();
                    });
                }),
                signed("async-with-arguments", c -> {
                    AsyncContext context = c.request().startAsync(c.request(), c.response());
                    c.note(context.hasOriginalRequestAndResponse());
                    c.print("now ");
                    c.elsewhere(() -> {
                        context.getResponse().getWriter().print("later");
                        context.getRequest().getAsyncContext().complete();
                    });
                }),
                signed("async-complete-at-once", c -> {
                    c.write("now");
                    c.request().startAsync().complete();
                }),
                signed("async-dispatch", c -> {
                    AsyncContext context = c.request().startAsync(c.request(), c.response());
                    c.elsewhere(() -> c.dispatch(context, next -> next.write("dispatched")));
                }),
                signed(
                        "async-dispatch-at-once",
                        c -> c.dispatch(c.request().startAsync(), next -> {
                            next.note(next.request().getRequestURI());
                            next.write("dispatched");
                        })),
                signed(
                        "async-dispatch-to-forward",
                        c -> c.dispatch(
                                c.request().startAsync(), next -> next.forward(last -> last.print("forwarded")))),
                signed(
                        "async-dispatch-throws",
                        c -> c.dispatch(c.request().startAsync(), next -> {
                            throw new IllegalArgumentException("on purpose");
                        })),
                signed(
                        "async-in-forward",
                        c -> c.forward(next -> {
                            AsyncContext context = next.request().startAsync();
                            next.elsewhere(() -> {
                                Call.write(context.getResponse(), "later");
                                context.complete();
                            });
                        })),
                signed("async-error", c -> {
                    AsyncContext context = c.request().startAsync();
                    c.dispatch(context, next -> next.response().sendError(409));
                }),
                signed("async-second-cycle", c -> {
                    c.write("first ");
                    c.dispatch(c.request().startAsync(), next -> {
                        AsyncContext second = next.request().startAsync();
                        next.elsewhere(() -> {
                            Call.write(second.getResponse(), "second");
                            second.complete();
                        });
                    });
                }),
                followUp("write-listener", c -> {
                    AsyncContext context = c.request().startAsync();
                    ServletOutputStream out = c.response().getOutputStream();
                    out.setWriteListener(new Pump(context, out));
                    c.response().setContentType("application/octet-stream");
                }));
    }

    private static List<Case> timeouts() {
        return List.of(
                signed("timeout-answered", c -> {
                    AsyncContext context = c.request().startAsync();
                    context.setTimeout(SHORT_TIMEOUT_MILLIS);
                    context.addListener(new AnswerOnTimeout());
                }),
                signed("timeout-answered-in-second-cycle", c -> {
                    AsyncContext context = c.request().startAsync();
                    context.addListener(new AnswerOnTimeout());
                    c.dispatch(context, next -> next.request().startAsync().setTimeout(SHORT_TIMEOUT_MILLIS));
                }),
                signed("timeout-to-error-page", c -> c.request().startAsync().setTimeout(SHORT_TIMEOUT_MILLIS)));
    }

    private static final class AnswerOnTimeout implements AsyncListener {
        @Override
        public void onTimeout(AsyncEvent event) throws IOException {
            HttpServletResponse response =
                    (HttpServletResponse) event.getAsyncContext().getResponse();
            response.setStatus(503);
            Call.write(response, "too slow");
            event.getAsyncContext().complete();
        }

        @Override
        public void onStartAsync(AsyncEvent event) {
            event.getAsyncContext().addListener(this);
        }

        @Override
        public void onComplete(AsyncEvent event) {}

        @Override
        public void onError(AsyncEvent event) {}
    }

    /** Writes more than a socket takes at once. */
    private static final class Pump implements WriteListener {
        private final AsyncContext context;
        private final ServletOutputStream out;
        private int pieces;

        Pump(AsyncContext context, ServletOutputStream out) {
            this.context = context;
            this.out = out;
        }

        @Override
        public void onWritePossible() throws IOException {
            while (out.isReady()) {
                if (pieces == 40) {
                    context.complete();
                    return;
                }
                out.write(Call.bytes(200_000 + pieces++));
            }
        }

        @Override
        public void onError(Throwable fault) {
            context.complete();
        }
    }

    /** Adds a header and a last line when its writer is closed, as security and compression filters do. */
    private static final class SigningOff extends HttpServletResponseWrapper {
        SigningOff(HttpServletResponse response) {
            super(response);
        }

        @Override
        public PrintWriter getWriter() throws IOException {
            return new PrintWriter(super.getWriter()) {
                @Override
                public void close() {
                    setHeader("Content-Security-Policy", "default-src 'none'");
                    print(" and closed");
                    super.close();
                }
            };
        }
    }

    /** Takes a forward's output, as page decorators and ETag filters do. */
    private static final class Capturing extends HttpServletResponseWrapper {
        private final PrintWriter writer;

        Capturing(HttpServletResponse response, StringWriter captured) {
            super(response);
            this.writer = new PrintWriter(captured);
        }

        @Override
        public PrintWriter getWriter() {
            return writer;
        }

        @Override
        public ServletOutputStream getOutputStream() {
            throw new IllegalStateException("only text is captured");
        }
    }
}
