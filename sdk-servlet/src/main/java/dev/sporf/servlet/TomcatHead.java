package dev.sporf.servlet;

import static jakarta.servlet.http.HttpServletResponse.SC_RESET_CONTENT;

import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.System.Logger.Level;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** Tomcat's getters do not show what it sends: they merge equal lines, and lack the fields that it writes last. */
final class TomcatHead extends ContainerHead {
    private static final String TYPE = "Content-Type";
    private static final String LANGUAGE = "Content-Language";

    /** On the request, since an error page keeps the locale of the response that it replaces. */
    private static final String HAS_LOCALE = TomcatHead.class.getName();

    private final ServletRequest request;
    private boolean hasLocale;

    /** One for each line, as of the latest call of {@link #names}. */
    private Collection<String> names = List.of();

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
        names = response.getHeaderNames();
        List<String> all = new ArrayList<>(names);
        all.add(TYPE);
        if (hasLocale) {
            all.add(LANGUAGE);
        }
        return all;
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
        List<String> distinct = super.lines(name);
        return sendable(!distinct.isEmpty() && count(name) > distinct.size() ? withRepeats(name, distinct) : distinct);
    }

    private int count(String name) {
        int count = 0;
        for (String each : names) {
            count += each.equalsIgnoreCase(name) ? 1 : 0;
        }
        return count;
    }

    /** Tomcat drops a line that has a character past ISO-8859-1. */
    private static List<String> sendable(List<String> lines) {
        for (String line : lines) {
            if (!isBytes(line)) {
                return lines.stream().filter(TomcatHead::isBytes).toList();
            }
        }
        return lines;
    }

    private static boolean isBytes(String line) {
        for (int i = 0; i < line.length(); i++) {
            if (line.charAt(i) > 0xFF) {
                return false;
            }
        }
        return true;
    }

    /** Order counts, as when a cookie is set, changed and set back, and only Tomcat's own list has it. */
    private List<String> withRepeats(String name, List<String> distinct) {
        ServletResponse facade = response;
        while (facade instanceof ServletResponseWrapper wrapper) {
            facade = wrapper.getResponse();
        }
        try {
            Field field = facade.getClass().getDeclaredField("response");
            field.setAccessible(true);
            Object headers = call(call(field.get(facade), "getCoyoteResponse"), "getMimeHeaders");
            Object values = headers.getClass().getMethod("values", String.class).invoke(headers, name);
            return Collections.list((Enumeration<?>) values).stream().map(String::valueOf).toList();
        } catch (ReflectiveOperationException | InaccessibleObjectException e) {
            // As on the module path. The repeats are then like lines that a proxy added.
            Services.LOG.log(Level.DEBUG, "Sporf: a repeated line is covered once", e);
            return distinct;
        }
    }

    private static Object call(Object target, String getter) throws ReflectiveOperationException {
        return target.getClass().getMethod(getter).invoke(target);
    }
}
