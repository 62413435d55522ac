package dev.sporf.servlet;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.function.Predicate;

/** Which paths are proved, by URL patterns like those of a servlet mapping. Immutable. */
final class PathRules {
    private final List<Predicate<String>> include;
    private final List<Predicate<String>> exclude;

    PathRules(List<String> include, List<String> exclude) {
        this.include = include.stream().map(text -> pattern("include", text)).toList();
        this.exclude = exclude.stream().map(text -> pattern("exclude", text)).toList();
    }

    private static Predicate<String> pattern(String setting, String text) {
        if (text.matches("(/[^*]*)?/\\*")) {
            String folder = text.substring(0, text.length() - 1);
            return path -> path.startsWith(folder) || (path.length() == folder.length() - 1 && folder.startsWith(path));
        }
        if (text.matches("\\*\\.[^*/]+")) {
            String extension = text.substring(1);
            return path -> path.endsWith(extension);
        }
        if (text.matches("/[^*]*")) {
            return text::equals;
        }
        throw new IllegalArgumentException(setting + "=" + text + ": must be like /exact, /folder/* or *.extension");
    }

    /** Judges the decoded path below the context, as the container's own mappings do. */
    boolean covers(HttpServletRequest request) {
        if (include.isEmpty() && exclude.isEmpty()) {
            return true;
        }
        String rest = request.getPathInfo();
        String path = rest == null ? request.getServletPath() : request.getServletPath() + rest;
        return (include.isEmpty() || matches(include, path)) && !matches(exclude, path);
    }

    private static boolean matches(List<Predicate<String>> patterns, String path) {
        for (Predicate<String> pattern : patterns) {
            if (pattern.test(path)) {
                return true;
            }
        }
        return false;
    }
}
