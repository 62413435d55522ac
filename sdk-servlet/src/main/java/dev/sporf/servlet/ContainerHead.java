package dev.sporf.servlet;

import dev.sporf.prover.ResponseHead;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Collection;
import java.util.List;

/** The head of the container's response, as the container will send it. It is used under the lock of its {@link HeldBody}. */
sealed class ContainerHead implements ResponseHead permits TomcatHead {
    final HttpServletResponse response;

    private final Dialect dialect;
    private long declaredLength = -1;

    ContainerHead(HttpServletResponse response, Dialect dialect) {
        this.response = response;
        this.dialect = dialect;
    }

    static ContainerHead of(ServletRequest request, HttpServletResponse response, Dialect dialect) {
        return dialect == Dialect.TOMCAT ? new TomcatHead(request, response) : new ContainerHead(response, dialect);
    }

    /** Negative for none. */
    void declareLength(long length) {
        declaredLength = length;
    }

    /** Called when the container has taken a locale, or has lost it again. */
    void localeSet(boolean isSet) {}

    boolean isEventStream() {
        String type = response.getContentType();
        return type != null && type.regionMatches(true, 0, "text/event-stream", 0, "text/event-stream".length());
    }

    @Override
    public int status() {
        return response.getStatus();
    }

    @Override
    public Collection<String> names() {
        return response.getHeaderNames();
    }

    @Override
    public List<String> lines(String name) {
        return List.copyOf(response.getHeaders(name));
    }

    @Override
    public void set(String name, String value) {
        response.setHeader(name, value);
    }

    @Override
    public void add(String name, String value) {
        response.addHeader(name, value);
    }

    @Override
    public long contentLength() {
        return declaredLength;
    }

    @Override
    public boolean dropsBody() {
        return dialect.dropsBody(status());
    }
}
