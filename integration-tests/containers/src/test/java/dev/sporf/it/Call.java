package dev.sporf.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * One dispatch to a case's handler.
 *
 * @param notes what the application saw, which must be the same with and without the filter
 */
record Call(HttpServletRequest request, HttpServletResponse response, List<String> notes) {
    /** The attribute that holds the handler of the next forward, include or async dispatch. */
    static final String NEXT = "next";

    static final String NEXT_PATH = "/case/next";

    interface Action {
        void run() throws Exception;
    }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    static void write(ServletResponse response, String text) throws IOException {
        response.getOutputStream().write(text.getBytes(UTF_8));
    }

    void write(String text) throws IOException {
        write(response, text);
    }

    void write(byte[] bytes) throws IOException {
        response.getOutputStream().write(bytes);
    }

    void print(String text) throws IOException {
        response.getWriter().print(text);
    }

    void note(Object seen) {
        notes.add(String.valueOf(seen));
    }

    /** Notes whether the action is refused. */
    void attempt(Action action) throws Exception {
        try {
            action.run();
            note("allowed");
        } catch (IllegalStateException e) {
            note("refused");
        }
    }

    Call with(HttpServletResponse wrapper) {
        return new Call(request, wrapper, notes);
    }

    void forward(Case.Handler next) throws Exception {
        request.setAttribute(NEXT, next);
        request.getRequestDispatcher(NEXT_PATH).forward(request, response);
    }

    void include(Case.Handler next) throws Exception {
        request.setAttribute(NEXT, next);
        request.getRequestDispatcher(NEXT_PATH).include(request, response);
    }

    void dispatch(AsyncContext context, Case.Handler next) {
        context.getRequest().setAttribute(NEXT, next);
        context.dispatch();
    }

    /** Runs the action on a thread that is not the container's. */
    void elsewhere(Action action) {
        CompletableFuture.delayedExecutor(5, TimeUnit.MILLISECONDS).execute(() -> {
            try {
                action.run();
            } catch (Exception e) {
                note(e);
            }
        });
    }
}
