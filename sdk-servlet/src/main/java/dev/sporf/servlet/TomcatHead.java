package dev.sporf.servlet;

import static jakarta.servlet.http.HttpServletResponse.SC_RESET_CONTENT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.System.Logger.Level;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Tomcat's getters do not show what it sends: they merge equal lines, hide a line's charset, and lack the fields that it writes last. */
final class TomcatHead extends ContainerHead {
    private static final String TYPE = "Content-Type";
    private static final String LANGUAGE = "Content-Language";
    private static final char LAST_ASCII = 0x7F;
    private static final char LAST_BYTE = 0xFF;

    /** On the request, since an error page keeps the locale of the response that it replaces. */
    private static final String HAS_LOCALE = TomcatHead.class.getName();

    private final ServletRequest request;
    private boolean hasLocale;

    /** How many lines each name has, in lower case, as of the latest call of {@link #names} and what was set here since. */
    private final Map<String, Integer> counts = new HashMap<>();

    TomcatHead(ServletRequest request, HttpServletResponse response) {
        super(response, Dialect.TOMCAT);
        this.request = request;
        this.hasLocale = request.getAttribute(HAS_LOCALE) != null;
    }

    @Override
    void localeSet(boolean isSet) {
        hasLocale = isSet;
        request.setAttribute(HAS_LOCALE, isSet ? true : null);
    }

    @Override
    public Collection<String> names() {
        List<String> all = new ArrayList<>(response.getHeaderNames());
        counts.clear();
        all.forEach(name -> counts.merge(name.toLowerCase(Locale.ROOT), 1, Integer::sum));
        all.add(TYPE);
        if (hasLocale) {
            all.add(LANGUAGE);
        }
        return all;
    }

    @Override
    public void set(String name, String value) {
        super.set(name, value);
        counts.computeIfPresent(name.toLowerCase(Locale.ROOT), (same, count) -> 1);
    }

    @Override
    public void add(String name, String value) {
        super.add(name, value);
        counts.computeIfPresent(name.toLowerCase(Locale.ROOT), (same, count) -> count + 1);
    }

    @Override
    public List<String> lines(String name) {
        if (name.equalsIgnoreCase(TYPE)) {
            String type = response.getContentType();
            return type == null || status() == SC_RESET_CONTENT ? List.of() : sendable(List.of(type));
        }
        if (hasLocale && name.equalsIgnoreCase(LANGUAGE)) {
            // With no body, whether it is sent depends on the protocol.
            return dropsBody() ? List.of() : List.of(response.getLocale().toLanguageTag());
        }
        int count = counts.getOrDefault(name.toLowerCase(Locale.ROOT), 0);
        // Tomcat searches all its lines for each name, and takes far longer to list one than to find it.
        // A wrapper may give each name once, however many lines it has.
        String only = count == 1 && !(response instanceof ServletResponseWrapper) ? response.getHeader(name) : null;
        List<String> distinct = only != null ? List.of(only) : super.lines(name);
        boolean mayBeUtf8 = name.equalsIgnoreCase("Set-Cookie") && !isUpTo(LAST_ASCII, String.join("", distinct));
        return sendable(mayBeUtf8 || count > distinct.size() ? exactLines(name, distinct) : distinct);
    }

    /** Tomcat drops a line that has a character past ISO-8859-1. */
    private static List<String> sendable(List<String> lines) {
        for (String line : lines) {
            if (!isUpTo(LAST_BYTE, line)) {
                return lines.stream().filter(each -> isUpTo(LAST_BYTE, each)).toList();
            }
        }
        return lines;
    }

    private static boolean isUpTo(char last, String line) {
        for (int i = 0; i < line.length(); i++) {
            if (line.charAt(i) > last) {
                return false;
            }
        }
        return true;
    }

    /** Order counts, as when a cookie is set, changed and set back, and only Tomcat's own list has it. */
    private List<String> exactLines(String name, List<String> distinct) {
        List<String> lines = new ArrayList<>();
        try {
            Object headers = call(call(connectorResponse(), "getCoyoteResponse"), "getMimeHeaders");
            Method nameAt = headers.getClass().getMethod("getName", int.class);
            Method valueAt = headers.getClass().getMethod("getValue", int.class);
            for (int i = 0, size = (Integer) call(headers, "size"); i < size; i++) {
                if (name.equalsIgnoreCase(nameAt.invoke(headers, i).toString())) {
                    lines.add(asBytes(valueAt.invoke(headers, i)));
                }
            }
            return lines;
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            // As on the module path. Repeats are then like lines that a proxy added.
            Services.LOG.log(Level.DEBUG, "Sporf: Tomcat's own list of headers cannot be read", e);
            return distinct;
        }
    }

    /** HTTP/1 sends a cookie in UTF-8. It is encoded here instead, so that the same bytes leave if it is set again. */
    private String asBytes(Object value) throws ReflectiveOperationException {
        String text = value.toString();
        if (!request.getProtocol().startsWith("HTTP/1")
                || call(value, "getCharset").equals(ISO_8859_1)) {
            return text;
        }
        String bytes = new String(text.getBytes((Charset) call(value, "getCharset")), ISO_8859_1);
        value.getClass().getMethod("setCharset", Charset.class).invoke(value, ISO_8859_1);
        value.getClass().getMethod("setString", String.class).invoke(value, bytes);
        return bytes;
    }

    private Object connectorResponse() throws ReflectiveOperationException {
        ServletResponse facade = response;
        while (facade instanceof ServletResponseWrapper wrapper) {
            facade = wrapper.getResponse();
        }
        Field field = facade.getClass().getDeclaredField("response");
        field.setAccessible(true);
        return field.get(facade);
    }

    private static Object call(Object target, String getter) throws ReflectiveOperationException {
        return target.getClass().getMethod(getter).invoke(target);
    }
}
