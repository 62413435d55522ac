package dev.sporf.chat;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the files of one folder below the resource folder {@code web}, without its subfolders. Thread-safe. */
public class Pages extends HttpServlet {
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    private final Pattern names;

    /** The folder is also the files' path in a URL, such as {@code /}. */
    public Pages(String folder) {
        names = Pattern.compile(Pattern.quote(folder) + "[a-z]+\\.(" + String.join("|", TYPES.keySet()) + ")");
    }

    @Override
    protected final void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String path = request.getRequestURI().equals("/") ? "/index.html" : request.getRequestURI();
        Matcher name = names.matcher(path);
        try (InputStream file = name.matches() ? Pages.class.getResourceAsStream("/web" + path) : null) {
            if (file == null) {
                // Not sendError: the container's own error page is written past the filter, and has no proof.
                response.setStatus(404);
                response.setContentType("text/plain;charset=utf-8");
                response.getWriter().println("There is no such page.");
                return;
            }
            response.setContentType(TYPES.get(name.group(1)) + ";charset=utf-8");
            response.setHeader("Cache-Control", "no-cache");
            response.getOutputStream().write(edit(file.readAllBytes()));
        }
    }

    /** Returns what to send for a file's bytes. */
    protected byte[] edit(byte[] file) {
        return file;
    }
}
