package dev.sporf.servlet;

import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.nio.charset.Charset;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The header half of the response wrapper. The status and the headers live in the container, so that its rules apply
 * and its getters answer. They are frozen when the application would have seen the response commit.
 */
abstract class HeaderGuard extends HttpServletResponseWrapper {
    private final HeldBody body;

    HeaderGuard(HttpServletResponse response, HeldBody body) {
        super(response);
        this.body = body;
    }

    /** Called when the container has accepted a Content-Length; negative for none. */
    abstract void lengthDeclared(long length);

    /** Called when the container has been given a locale, or null. */
    abstract void localeSet(boolean isSet);

    @Override
    public final boolean isCommitted() {
        return body.isCommitted() || super.isCommitted();
    }

    final void checkNotCommitted() {
        if (body.isCommitted()) {
            throw new IllegalStateException("the response is committed");
        }
    }

    private boolean isOpen() {
        return !body.isCommitted();
    }

    private void headerSet(@Nullable String name, @Nullable String value) {
        if ("Content-Length".equalsIgnoreCase(name)) {
            try {
                lengthDeclared(value == null ? -1 : Long.parseLong(value.strip()));
            } catch (NumberFormatException e) {
                lengthDeclared(-1);
            }
        }
    }

    @Override
    public final void setStatus(int status) {
        if (isOpen()) {
            super.setStatus(status);
        }
    }

    @Override
    public final void setHeader(String name, @Nullable String value) {
        if (isOpen()) {
            super.setHeader(name, value);
            headerSet(name, value);
        }
    }

    @Override
    public final void addHeader(String name, @Nullable String value) {
        if (isOpen()) {
            super.addHeader(name, value);
            if (value != null) {
                headerSet(name, value);
            }
        }
    }

    @Override
    public final void setIntHeader(String name, int value) {
        if (isOpen()) {
            super.setIntHeader(name, value);
            headerSet(name, Integer.toString(value));
        }
    }

    @Override
    public final void addIntHeader(String name, int value) {
        if (isOpen()) {
            super.addIntHeader(name, value);
            headerSet(name, Integer.toString(value));
        }
    }

    @Override
    public final void setDateHeader(String name, long date) {
        if (isOpen()) {
            super.setDateHeader(name, date);
        }
    }

    @Override
    public final void addDateHeader(String name, long date) {
        if (isOpen()) {
            super.addDateHeader(name, date);
        }
    }

    @Override
    public final void addCookie(Cookie cookie) {
        if (isOpen()) {
            super.addCookie(cookie);
        }
    }

    @Override
    public final void setContentLength(int length) {
        if (isOpen()) {
            super.setContentLength(length);
            lengthDeclared(length);
        }
    }

    @Override
    public final void setContentLengthLong(long length) {
        if (isOpen()) {
            super.setContentLengthLong(length);
            lengthDeclared(length);
        }
    }

    @Override
    public final void setContentType(@Nullable String type) {
        if (isOpen()) {
            super.setContentType(type);
        }
    }

    @Override
    public final void setCharacterEncoding(@Nullable String charset) {
        if (isOpen()) {
            super.setCharacterEncoding(charset);
        }
    }

    @Override
    public final void setCharacterEncoding(@Nullable Charset charset) {
        if (isOpen()) {
            super.setCharacterEncoding(charset);
        }
    }

    @Override
    public final void setLocale(@Nullable Locale locale) {
        if (isOpen()) {
            super.setLocale(locale);
            localeSet(locale != null);
        }
    }

    @Override
    public final void setTrailerFields(Supplier<Map<String, String>> trailers) {
        checkNotCommitted();
        super.setTrailerFields(trailers);
    }

    @Override
    public final boolean containsHeader(String name) {
        return body.read(() -> super.containsHeader(name));
    }

    @Override
    public final @Nullable String getHeader(String name) {
        return body.read(() -> super.getHeader(name));
    }

    @Override
    public final Collection<String> getHeaders(String name) {
        return body.read(() -> super.getHeaders(name));
    }

    @Override
    public final Collection<String> getHeaderNames() {
        return body.read(() -> super.getHeaderNames());
    }
}
