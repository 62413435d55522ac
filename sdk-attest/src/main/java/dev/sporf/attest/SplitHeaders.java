package dev.sporf.attest;

import dev.sporf.attest.internal.exchange.FieldSyntax;
import java.net.http.HttpHeaders;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A response's lines, divided into those that its proof covers and the rest. Names are in lower case. */
record SplitHeaders(Map<String, List<String>> covered, Map<String, List<String>> arrived) {
    /** A response that failed is delivered only by a report-only verifier, and then as it came. */
    static SplitHeaders unproved(Map<String, List<String>> arrived) {
        return new SplitHeaders(arrived, arrived);
    }

    HttpHeaders shown() {
        return headers(covered);
    }

    HttpHeaders rest() {
        Map<String, List<String>> rest = new TreeMap<>();
        arrived.forEach((name, lines) -> {
            List<String> proved = covered.getOrDefault(name, List.of());
            List<String> others = new ArrayList<>(lines);
            proved.forEach(others::remove);
            boolean wereJoined = !proved.isEmpty() && String.join(", ", proved).equals(String.join(", ", lines));
            rest.put(name, wereJoined ? List.of() : others);
        });
        return headers(rest);
    }

    /** These, with a line that the client has worked out from what was proved. */
    SplitHeaders with(String name, String value) {
        Map<String, List<String>> more = new TreeMap<>(covered);
        more.put(name, List.of(value));
        return new SplitHeaders(more, arrived);
    }

    private static HttpHeaders headers(Map<String, List<String>> fields) {
        Map<String, List<String>> valid = new TreeMap<>(fields);
        valid.keySet().removeIf(name -> !FieldSyntax.isName(name));
        return HttpHeaders.of(valid, (name, value) -> true);
    }
}
