package dev.sporf.servlet;

import dev.sporf.prover.ResponseHead;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;

/** The head of the container's response, as the container will send it. It is used under the lock of its {@link HeldBody}. */
final class ContainerHead implements ResponseHead {
    private final HttpServletResponse response;
    private final Dialect dialect;
    private long declaredLength = -1;

    ContainerHead(HttpServletResponse response, Dialect dialect) {
        this.response = response;
        this.dialect = dialect;
    }

    /** Negative for none. */
    void declareLength(long length) {
        declaredLength = length;
    }

    boolean isEventStream() {
        String type = response.getContentType();
        return type != null && type.regionMatches(true, 0, "text/event-stream", 0, "text/event-stream".length());
    }

    @Override
    public int status() {
        return response.getStatus();
    }

    @Override
    public List<String> lines(String name) {
        if (name.equalsIgnoreCase("Content-Type")) {
            String type = response.getContentType();
            String sent = type == null || dialect.dropsContentType(status()) ? null : dialect.fieldValue(type);
            return sent == null ? List.of() : List.of(sent);
        }
        if (response.getHeader(name) == null) {
            return List.of();
        }
        if (dialect == Dialect.TOMCAT && name.equalsIgnoreCase("Content-Security-Policy")) {
            dropRepeatedLines(name);
        }
        List<String> lines = new ArrayList<>();
        for (String line : response.getHeaders(name)) {
            String sent = dialect.fieldValue(line);
            if (sent != null) {
                lines.add(sent);
            }
        }
        return lines;
    }

    /** Tomcat reports equal lines as one but sends them all, and two filters may well add the same policy. */
    private void dropRepeatedLines(String name) {
        List<String> lines = List.copyOf(response.getHeaders(name));
        set(name, lines.get(0));
        lines.stream().skip(1).forEach(line -> add(name, line));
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
