package dev.sporf.servlet;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpSession;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The request that the application sees. It keeps every way to the response leading through the filter. */
final class ProvingRequest extends HttpServletRequestWrapper {
    /** With sendfile, a body would pass by no stream and could not be hashed. */
    private static final String SENDFILE_SUPPORT = "org.apache.tomcat.sendfile.support";

    private final ResponseLifecycle lifecycle;

    private ProvingRequest(ResponseLifecycle lifecycle, HttpServletRequest request) {
        super(request);
        this.lifecycle = lifecycle;
    }

    /** The request itself if it leads to a wrapper of this lifecycle, and otherwise a new wrapper. */
    static HttpServletRequest wrap(ResponseLifecycle lifecycle, HttpServletRequest request) {
        ServletRequest next = request;
        while (next instanceof ServletRequestWrapper wrapper) {
            if (wrapper instanceof ProvingRequest ours && ours.lifecycle == lifecycle) {
                return request;
            }
            next = wrapper.getRequest();
        }
        return new ProvingRequest(lifecycle, request);
    }

    @Override
    public AsyncContext startAsync() {
        return ProvingAsyncContext.start(lifecycle, super.startAsync(), true);
    }

    @Override
    public AsyncContext startAsync(ServletRequest request, ServletResponse response) {
        boolean original = request instanceof ProvingRequest && response instanceof ProvingResponse;
        return ProvingAsyncContext.start(lifecycle, super.startAsync(request, response), original);
    }

    @Override
    public @Nullable AsyncContext getAsyncContext() {
        AsyncContext container = super.getAsyncContext();
        AsyncContext ours = lifecycle.async();
        return container == null || ours == null ? container : ours;
    }

    @Override
    public @Nullable HttpSession getSession() {
        return getSession(true);
    }

    @Override
    public @Nullable HttpSession getSession(boolean create) {
        if (create && super.getSession(false) == null) {
            lifecycle.settle();
        }
        return super.getSession(create);
    }

    @Override
    public String changeSessionId() {
        lifecycle.settle();
        return super.changeSessionId();
    }

    @Override
    public @Nullable Object getAttribute(String name) {
        return SENDFILE_SUPPORT.equals(name) ? false : super.getAttribute(name);
    }

    @Override
    public @Nullable String getHeader(String name) {
        List<String> lines = replaced(name);
        return lines == null ? super.getHeader(name) : lines.isEmpty() ? null : lines.get(0);
    }

    @Override
    public Enumeration<String> getHeaders(String name) {
        List<String> lines = replaced(name);
        return lines == null ? super.getHeaders(name) : Collections.enumeration(lines);
    }

    private @Nullable List<String> replaced(@Nullable String name) {
        return name == null ? null : lifecycle.replacedRequestHeaders().get(name);
    }
}
