package dev.sporf.prover;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What {@link ResponseHead#of} gives. */
record MappedHead(int status, Map<String, List<String>> headers) implements ResponseHead {
    @Override
    public Collection<String> names() {
        return headers.keySet();
    }

    @Override
    public List<String> lines(String name) {
        return Objects.requireNonNullElse(headers.get(name), List.of());
    }

    @Override
    public void set(String name, String value) {
        headers.put(name, new ArrayList<>(List.of(value)));
    }

    @Override
    public void add(String name, String value) {
        List<String> lines = new ArrayList<>(lines(name));
        lines.add(value);
        headers.put(name, lines);
    }

    @Override
    public long contentLength() {
        List<String> lines = lines("Content-Length");
        return lines.isEmpty() ? -1 : Long.parseLong(lines.get(0).strip());
    }
}
