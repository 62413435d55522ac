package dev.sporf.attest.internal.check;

import static dev.sporf.attest.internal.check.ResponseCases.FOLLOW_UP;
import static dev.sporf.attest.internal.check.ResponseCases.STATIC;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.sporf.attest.testing.Scenario;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The vectors for "The response's fields" in docs/formats/exchange.md. */
record LineCases(ArrayNode cases) {
    static final String SESSION = "id=7; Expires=Fri, 01 Jan 2100 00:00:00 GMT";
    static final Consumer<Scenario> RICH = s -> {
        s.fields.put("cache-control", "max-age=60");
        s.fields.put("link", "</a>; rel=next");
        s.moreLines.add(Map.entry("link", "</b>; rel=prev, </c>; rel=up"));
        s.fields.put("set-cookie", SESSION);
        s.fields.put("x-balance", "100");
    };
    static final String[] RICH_LINES = {
        "cache-control: max-age=60",
        "content-type: text/plain",
        "link: </a>; rel=next",
        "link: </b>; rel=prev, </c>; rel=up",
        "set-cookie: " + SESSION,
        "x-balance: 100"
    };

    private static final String BAD_SIGNATURE = "bad signature";
    private static final String MALFORMED = "malformed";
    private static final String LIST = "sporf-unexposed";
    private static final String CSP = "content-security-policy";

    void write() {
        harmless();
        changed();
        lists();
    }

    private Case rich(String step, String name) {
        return new Case(cases, step, name).given(RICH);
    }

    private void harmless() {
        rich("all", "lines of all three groups").attested().lines(RICH_LINES).uncovered();
        rich("all", "lines that a proxy added")
                .addLine("x-balance", "999")
                .addLine("x-cache", "HIT")
                .addLine("set-cookie", "route=a")
                .addLine("link", "</evil>; rel=next")
                .attested()
                .lines(RICH_LINES);
        rich("all", "lines that a proxy joined and reordered")
                .header("link", "</x>,</b>; rel=prev, </c>; rel=up ,\t</a>; rel=next")
                .attested()
                .lines(RICH_LINES);
        rich("all", "a field that a cache rewrote")
                .header("cache-control", "public, max-age=31536000")
                .attested()
                .lines(RICH_LINES);
        new Case(cases, "all", "no covered line")
                .given(s -> s.fields.clear())
                .attested()
                .lines();
        new Case(cases, "all", "an empty line that a client dropped")
                .given(s -> s.fields.put(CSP, "default-src 'self'"))
                .given(s -> s.moreLines.add(Map.entry(CSP, "")))
                .header(CSP, "default-src 'self'")
                .attested()
                .lines(CSP + ": default-src 'self'", CSP + ": ", "content-type: text/plain");
        for (String sent : List.of("a\tb", "a b")) {
            new Case(cases, "all", "a tab that arrives as '" + sent + "'")
                    .given(s -> s.fields.put("x-note", "a\tb"))
                    .header("x-note", sent)
                    .attested()
                    .lines("content-type: text/plain", "x-note: a b");
        }
        new Case(cases, "all", "a guarded line that was doubled")
                .addLine("content-type", "text/plain")
                .attested()
                .lines("content-type: text/plain");
        new Case(cases, "all", "a location with a comma")
                .given(s -> s.fields.put("location", "/a,b"))
                .attested()
                .lines("content-type: text/plain", "location: /a,b");
        new Case(cases, "all", "a content type on a 204")
                .given(s -> {
                    s.status = 204;
                    s.body = new byte[0];
                    s.fields.clear();
                })
                .header("content-type", "text/html")
                .attested()
                .lines();
        new Case(cases, "all", "the application's signature in a draft's syntax")
                .given(s -> s.fields.put("signature", "keyId=\"a\",headers=\"(created)\",sporf=1,signature=\"AA==\""))
                .attested()
                .lines(
                        "content-type: text/plain",
                        "signature: keyId=\"a\",headers=\"(created)\",sporf=1,signature=\"AA==\"");
        new Case(cases, "static", "a static file's policy")
                .given(STATIC)
                .given(s -> s.fields.put(CSP, "sandbox"))
                .attested()
                .lines(CSP + ": sandbox", "content-type: text/plain");
    }

    private void changed() {
        rich("6", "a line that was changed")
                .header("x-balance", "900")
                .rejected(BAD_SIGNATURE)
                .mentions("x-balance");
        rich("6", "a line that was added to")
                .header("x-balance", "1000")
                .rejected(BAD_SIGNATURE)
                .mentions("x-balance");
        rich("6", "one of two lines removed")
                .header("link", "</a>; rel=next")
                .rejected(BAD_SIGNATURE)
                .mentions("link");
        rich("6", "a cookie that was changed")
                .editHeader("set-cookie", "id=7", "id=8")
                .rejected(BAD_SIGNATURE)
                .mentions("set-cookie");
        rich("6", "all cookies removed")
                .header("set-cookie", null)
                .rejected(BAD_SIGNATURE)
                .mentions("set-cookie");
        rich("6", "a line behind too many others")
                .header("x-balance", "999, ".repeat(256) + "100")
                .rejected(BAD_SIGNATURE);
        rich("all", "a line behind 255 others")
                .header("x-balance", "999, ".repeat(255) + "100")
                .attested();
        new Case(cases, "6", "a charset that a proxy added")
                .header("content-type", "text/plain; charset=utf-8")
                .rejected(BAD_SIGNATURE)
                .mentions("content-type");
        for (String name : List.of("content-disposition", "content-range", "content-type", "location", "refresh")) {
            rich("6", "a line added to " + name)
                    .addLine(name, "x")
                    .rejected(BAD_SIGNATURE)
                    .mentions(name);
        }
        String location = "/go?to=a,//evil.example/";
        for (String before : List.of("//evil.example/", location)) {
            new Case(cases, "6", "a location behind " + before)
                    .given(s -> s.fields.put("location", location))
                    .header("location", before + "," + location)
                    .rejected(BAD_SIGNATURE)
                    .mentions("location");
        }
        new Case(cases, "6", "a part of the content type repeated after it")
                .given(s -> s.fields.put("content-type", "text/plain; name=\"a,text/html,b\""))
                .addLine("content-type", "text/html")
                .rejected(BAD_SIGNATURE)
                .mentions("content-type");
        new Case(cases, "6", "a static file's policy removed")
                .given(STATIC)
                .given(s -> s.fields.put(CSP, "sandbox"))
                .header(CSP, null)
                .rejected(BAD_SIGNATURE)
                .mentions(CSP);
        new Case(cases, "static", "a static file's policy removed with its group")
                .given(STATIC)
                .given(s -> s.fields.put(CSP, "sandbox"))
                .header(CSP, null)
                .editHeader("sporf-fields", ", unexposed.*", "")
                .rejected("wrong request");
    }

    private void lists() {
        rich("6", "a list removed").header(LIST, null).rejected(BAD_SIGNATURE);
        rich("6", "a line removed with its clue")
                .header("x-balance", null)
                .editHeader(LIST, "/x-balance:.*", "")
                .rejected(BAD_SIGNATURE);
        rich("6", "another value in a clue")
                .editHeader("sporf-exposed", ":=[^/]*", ":=cHVibGlj")
                .rejected(BAD_SIGNATURE);
        rich("7", "a group removed with its root")
                .editHeader("sporf-fields", ", cookies.*", "")
                .rejected(BAD_SIGNATURE);
        rich("15", "a group removed with its root, follow-up only")
                .given(FOLLOW_UP)
                .editHeader("sporf-fields", ", cookies.*", "")
                .rejected(BAD_SIGNATURE);
        rich("4", "a line moved into its clue")
                .header("x-balance", null)
                .editHeader(LIST, "/x-balance:.*", "/x-balance:=MTAw")
                .rejected(MALFORMED);
        rich("4", "a list with a short secret").editHeader(LIST, "^.", "").rejected(MALFORMED);
        rich("4", "a list with no first name").editHeader(LIST, "/link:", "/:").rejected(MALFORMED);
        rich("4", "a list of 257 lines")
                .editHeader(LIST, "$", "/:=".repeat(254))
                .rejected(MALFORMED);
        rich("4", "a list for too many bytes")
                .editHeader(LIST, "$", "/:262144.AAAA")
                .rejected(MALFORMED);
        rich("4", "no Sporf-Fields").header("sporf-fields", null).rejected(MALFORMED);
        rich("4", "an unknown group")
                .editHeader("sporf-fields", "cookies", "biscuits")
                .rejected(MALFORMED);
    }
}
