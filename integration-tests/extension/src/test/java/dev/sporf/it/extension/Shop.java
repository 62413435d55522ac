package dev.sporf.it.extension;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;

/** A plain site of several pages, which knows nothing of Sporf. */
final class Shop extends HttpServlet {
    static final String IMAGE = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><circle r='9'/></svg>";

    private static final Map<String, String> TYPES =
            Map.of("js", "text/javascript", "css", "text/css", "svg", "image/svg+xml", "json", "application/json");

    /** The names of ten embedded objects, which are both in the static folder and made by this servlet. */
    static IntStream objects() {
        return IntStream.range(0, 10);
    }

    static String objectName(int number) {
        return number + (number < 3 ? ".js" : number < 5 ? ".css" : ".svg");
    }

    /** 10 KB, as in the Spork paper. */
    static String object(String name) {
        String padding = "x".repeat(10_000);
        return name.endsWith(".svg") ? IMAGE + "<!--" + padding + "-->" : "/*" + padding + "*/";
    }

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String path = request.getRequestURI();
        if (path.equals("/old")) {
            response.sendRedirect("/about");
            return;
        }
        if (path.equals("/moved")) {
            response.setStatus(Integer.parseInt(request.getParameter("status")));
            response.setHeader("Location", request.getParameter("to"));
            response.addHeader("Set-Cookie", "moved=" + System.nanoTime());
            return;
        }
        if (path.equals("/staff/echo") && request.getHeader("Authorization") == null) {
            response.setStatus(401);
            response.addHeader("WWW-Authenticate", "Basic realm=staff");
            response.addHeader("WWW-Authenticate", "Bearer");
            response.addHeader("Set-Cookie", "challenged=" + System.nanoTime());
            return;
        }
        if (path.equals("/account")) {
            response.addHeader("Set-Cookie", "session=good; HttpOnly; Expires=Fri, 01 Jan 2100 00:00:00 GMT");
            response.addHeader("Set-Cookie", "theme=good");
            response.setHeader("X-Balance", "seven");
            response.setHeader("Link", "<data:text/css,h1%7Bdisplay:flex%7D>; rel=stylesheet");
        }
        if (path.equals("/guarded")) {
            response.setHeader("Cross-Origin-Opener-Policy", "same-origin");
            response.setHeader("X-Frame-Options", "DENY");
        }
        if (path.equals("/private")) {
            response.setStatus(401);
            response.setHeader("WWW-Authenticate", "Bearer");
        }
        if (path.equals("/favicon.ico")) {
            response.sendError(404);
            return;
        }
        response.setContentType(TYPES.getOrDefault(path.substring(path.lastIndexOf('.') + 1), "text/html"));
        boolean lasts = path.contains(".") && !path.startsWith("/fresh/");
        response.setHeader("Cache-Control", lasts ? "max-age=3600" : "no-cache");
        if (path.equals("/receipt")) {
            response.setHeader("Content-Disposition", "attachment; filename=receipt.txt");
        }
        if ("flush".equals(request.getQueryString())) {
            // The filter gives such a response no signature.
            response.setCharacterEncoding("UTF-8");
            response.flushBuffer();
            response.getWriter().write(content(path, request));
            return;
        }
        boolean compress = path.equals("/order") || path.equals("/shop.css");
        if (compress) {
            response.setHeader("Content-Encoding", "gzip");
        }
        try (OutputStream out =
                compress ? new GZIPOutputStream(response.getOutputStream()) : response.getOutputStream()) {
            out.write(content(path, request).getBytes(UTF_8));
        }
    }

    private static String content(String path, HttpServletRequest request) throws IOException {
        if (path.startsWith("/lib/")) {
            return Files.readString(Firefox.ROOT.resolve(path.replace("/lib/", "sdk-browser/src/main/js/")));
        }
        return switch (path) {
            case "/" -> page("Shop", """
                    <link rel="stylesheet" href="/shop.css"><script src="/shop.js" defer></script>
                    <img src="/logo.svg"><p id="stock"></p><a id="about" href="/old">About</a>
                    <form method="post" action="/order"><button id="order">Order</button></form>
                    """);
            case "/shop.js" -> """
                    fetch('/stock.json').then((answer) => answer.json()).then((stock) => {
                      document.getElementById('stock').textContent = stock;
                    });
                    """;
            case "/shop.css" -> "h1 { color: teal }";
            case "/logo.svg" -> IMAGE;
            case "/stock.json" -> "\"7 sporks\"";
            case "/about", "/guarded" -> page("About", "");
            case "/account" -> page("Account", """
                    <meta charset="utf-8"><form method="post" action="/echo">
                    <input name="to" value="good"><input name="note" value="a b&amp;é~*@/"></form>
                    """);
            case "/echo", "/staff/echo" ->
                page(
                        "Echo",
                        request.getHeader("Cookie")
                                + new String(request.getInputStream().readAllBytes(), UTF_8));
            case "/order" -> page("Ordered", "");
            case "/receipt" -> "One spork.";
            case "/framed" -> page("Framed", "<iframe src='" + request.getParameter("frame") + "'></iframe>");
            case "/scripted" -> page("Scripted", "<script src='" + request.getParameter("script") + "'></script>");
            case "/gallery" -> page("Gallery", embed(request.getParameter("folder")));
            case "/worker.js" -> """
                    addEventListener('fetch', (event) => {
                      const headers = { 'Content-Type': 'text/html' };
                      if (event.request.url.endsWith('/about')) event.respondWith(new Response('<h1>Worker</h1>', { headers }));
                    });
                    """;
            case "/fetcher.js" -> "fetch('/stock.json').then((answer) => answer.text()).then(postMessage);";
            default -> object(path);
        };
    }

    private static String embed(String folder) {
        return objects()
                .mapToObj(Shop::objectName)
                .map(name -> (name.endsWith(".js")
                                ? "<script src='@'></script>"
                                : name.endsWith(".css") ? "<link rel='stylesheet' href='@'>" : "<img src='@'>")
                        .replace("@", "/" + folder + "/" + name))
                .collect(Collectors.joining());
    }

    private static String page(String title, String body) {
        return "<!doctype html><title>" + title + "</title><h1>" + title + "</h1>" + body;
    }
}
