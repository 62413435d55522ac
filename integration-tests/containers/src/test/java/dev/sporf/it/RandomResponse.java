package dev.sporf.it;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.Cookie;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;

/** An application's calls for one response, chosen by a seed. It prints as those calls. */
final class RandomResponse implements Case.Handler {
    private static final List<Integer> STATUSES = List.of(200, 200, 200, 201, 204, 204, 205, 400, 404, 500);
    private static final List<String> NAMES = List.of(("X-Thing x-thing X-THING x_odd.name Link Set-Cookie Set-Cookie"
                    + " Content-Security-Policy Content-Disposition Content-Language Content-Type Location Refresh"
                    + " Cache-Control Vary ETag Expires Last-Modified Accept-Ranges Pragma WWW-Authenticate Allow"
                    + " Signature Signature-Input Content-Digest Access-Control-Allow-Origin"
                    + " Access-Control-Expose-Headers")
            .split(" "));
    private static final List<String> VALUES = List.of(
            "",
            " ",
            "a",
            "a=1",
            "a=2; Path=/",
            "*",
            "public",
            "x-thing, Link",
            "a,",
            ",",
            "a ,b",
            "  padded\t",
            "tab\tinside",
            "\"quoted, with a comma\"",
            "attachment; filename=café.txt",
            "\u00a0not white space\u0085",
            "attachment; filename=世界.txt",
            "line\r\nbreak",
            "bell\u0007",
            "keyId=\"k\",algorithm=\"rsa-sha256\",signature=\"YQ==\"",
            "Thu, 01 Jan 1970 00:00:00 GMT",
            "long".repeat(60));
    private static final List<String> TYPES = List.of(
            "text/plain",
            "TEXT/Html; Charset=\"utf-8\"",
            "application/json",
            "application/json; charset=UTF-8",
            "text/csv; header=present ;charset=iso-8859-1",
            "multipart/mixed; boundary=\"a, b\"");

    private record Step(String text, Case.Handler handler) {}

    private final Random random;
    private final List<Step> steps = new ArrayList<>();
    private final String method;

    RandomResponse(long seed) {
        random = new Random(new Random(seed).nextLong());
        method = pick(List.of("GET", "GET", "GET", "HEAD", "POST"));
        // Few names and values for each response, so that lines often repeat.
        List<String> names = List.of(pick(NAMES), pick(NAMES), pick(NAMES));
        List<String> values = List.of(pick(VALUES), pick(VALUES), pick(VALUES));
        for (int count = random.nextInt(10); count > 0; count--) {
            addSetter(pick(names), pick(values));
        }
        int status = pick(STATUSES);
        add("status " + status, c -> c.response().setStatus(status));
        addEnding(status != 204 && status != 205);
    }

    String method() {
        return method;
    }

    private void addSetter(String name, String value) {
        String line = " " + name + ": [" + value + "]";
        switch (random.nextInt(24)) {
            case 0, 1, 2 -> add("set" + line, c -> c.response().setHeader(name, value));
            case 3 -> add("remove " + name, c -> c.response().setHeader(name, null));
            case 4 -> add("number " + name, c -> c.response().addIntHeader(name, 7));
            case 5 -> add("date " + name, c -> c.response().addDateHeader(name, 1000));
            case 6, 7 -> {
                String type = pick(TYPES);
                add("type " + type, c -> c.response().setContentType(type));
            }
            case 8 -> add("charset", c -> c.response().setCharacterEncoding("utf-8"));
            case 9, 10 -> {
                Locale locale = pick(List.of(Locale.getDefault(), Locale.CANADA_FRENCH, Locale.JAPANESE));
                add("locale " + locale, c -> c.response().setLocale(locale));
            }
            case 11, 12 -> {
                Cookie cookie = new Cookie(
                        "flavour",
                        pick(Container.isJetty() ? List.of("plain", "salt") : List.of("plain", "salt", "crème")));
                cookie.setAttribute("SameSite", "Lax");
                add("cookie " + cookie.getValue(), c -> c.response().addCookie(cookie));
            }
            case 13 -> add("session", c -> c.request().getSession());
            case 14 -> add("reset", c -> c.response().reset());
            default -> add("add" + line, c -> c.response().addHeader(name, value));
        }
    }

    private void addEnding(boolean mayHaveBody) {
        switch (mayHaveBody ? random.nextInt(12) : pick(List.of(0, 0, 4, 6, 7))) {
            case 0 -> add("no body", c -> {});
            case 1, 2, 3 -> add("print", c -> c.print("body"));
            case 4 -> add("error page", c -> c.response().sendError(409));
            case 5 -> add("forward", c -> c.forward(next -> next.print("body")));
            case 6 ->
                add("async", c -> {
                    AsyncContext context = c.request().startAsync();
                    c.elsewhere(context::complete);
                });
            case 7 ->
                add("stream", c -> {
                    c.response().setContentType("text/event-stream");
                    c.response().flushBuffer();
                });
            default -> add("write", c -> c.write("body"));
        }
    }

    private void add(String text, Case.Handler handler) {
        steps.add(new Step(text, handler));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Override
    public void handle(Call call) throws Exception {
        for (Step step : steps) {
            step.handler.handle(call);
        }
    }

    @Override
    public String toString() {
        return steps.stream().map(Step::text).collect(Collectors.joining("; ", method + ": ", ""));
    }
}
