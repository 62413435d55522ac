package dev.sporf.attest.internal.check;

import static dev.sporf.attest.Cause.BAD_SIGNATURE;

import dev.sporf.attest.internal.check.Rejection.Suspect;
import dev.sporf.attest.internal.exchange.FieldGroup;
import dev.sporf.attest.internal.exchange.FieldLine;
import dev.sporf.attest.internal.exchange.FieldList.Clue;
import dev.sporf.attest.internal.exchange.FieldSyntax;
import dev.sporf.attest.internal.wire.SignatureBase.Parameters;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The groups of a response's fields that have been opened: "The response's fields" in docs/formats/exchange.md. */
public record CoveredLines(Map<FieldGroup, List<FieldLine>> groups) {
    private static final List<String> ACTED_ON =
            List.of("content-disposition", "content-range", "content-type", "location", "refresh");
    /** Two copies of one of these, joined, are another address. */
    private static final Set<String> ADDRESSES = Set.of("location", "refresh");

    /** Finds the lines of every group among those that arrived. */
    static CoveredLines find(ReceivedProof proof) throws Rejection {
        Map<FieldGroup, List<FieldLine>> groups = new EnumMap<>(FieldGroup.class);
        Map<String, String> joined = new HashMap<>();
        for (FieldGroup group : proof.coverage().roots().keySet()) {
            List<FieldLine> lines = new ArrayList<>();
            for (Clue clue : proof.coverage().clues().getOrDefault(group, List.of())) {
                String arrived = joined.computeIfAbsent(
                        clue.name(), name -> String.join(", ", proof.response().lines(name)));
                FieldLine line = clue.findIn(arrived);
                if (line == null) {
                    throw changed(proof, clue.name(), arrived.isEmpty() ? "was removed" : "was changed");
                }
                lines.add(line);
            }
            groups.put(group, lines);
        }
        return new CoveredLines(groups);
    }

    /** Each opened group gives its root, and nothing was added to a field that a client acts on. */
    void check(ReceivedProof proof) throws Rejection {
        for (Map.Entry<FieldGroup, List<FieldLine>> group : groups.entrySet()) {
            if (!Arrays.equals(
                    FieldLine.root(group.getValue()), proof.coverage().roots().get(group.getKey()))) {
                String name = FieldSyntax.lowerCase(group.getKey().header());
                throw changed(proof, name, "lost the list of the covered lines, or that list was changed");
            }
        }
        for (String name : ACTED_ON) {
            List<String> arrived = proof.response().lines(name);
            int status = proof.response().status();
            boolean isExempt = (status == 204 || status == 304) && name.equals("content-type");
            if (!arrived.isEmpty() && !isExempt && !hasOnlyCoveredLines(name, arrived)) {
                throw changed(proof, name, "was added, or added to");
            }
        }
    }

    Stream<FieldLine> all() {
        return groups.values().stream().flatMap(List::stream);
    }

    /** The field's lines, joined; empty if it has none. */
    public String value(String name) {
        return String.join(", ", values(name));
    }

    /** The lines that are not withheld, by lower-case name. */
    public Map<String, List<String>> shown() {
        Map<String, List<String>> shown = new TreeMap<>();
        all().forEach(line -> {
            if (line.value() != null) {
                shown.computeIfAbsent(line.name(), unused -> new ArrayList<>()).add(line.value());
            }
        });
        return shown;
    }

    private List<String> values(String name) {
        List<String> values = new ArrayList<>(1);
        for (List<FieldLine> group : groups.values()) {
            for (FieldLine line : group) {
                if (line.name().equals(name) && line.value() != null) {
                    values.add(line.value());
                }
            }
        }
        return values;
    }

    /** Whole lines, in order: parts of one that came in another order could mean anything. */
    private boolean hasOnlyCoveredLines(String name, List<String> arrived) {
        List<String> covered = values(name);
        if (covered.size() == 1 && covered.equals(arrived)) {
            return true;
        }
        String all = parts(String.join(",", arrived));
        int at = 0;
        for (String line : covered.stream().map(CoveredLines::parts).toList()) {
            for (boolean mayCome = true; mayCome && all.startsWith(line, at); mayCome = !ADDRESSES.contains(name)) {
                at += line.length();
            }
        }
        return at == all.length();
    }

    /** Each part trimmed, and ended by a comma. */
    private static String parts(String value) {
        return Stream.of(value.replace('\t', ' ').split(",", -1))
                .map(part -> FieldSyntax.trim(part) + ",")
                .collect(Collectors.joining());
    }

    /** A cache that revalidates a stored response lays the fields of a later one over it. */
    private static Rejection changed(ReceivedProof proof, String name, String how) {
        Parameters parameters = proof.parameters();
        boolean mayBeStored = parameters == null
                || !Objects.equals(
                        parameters.nonce(), proof.response().request().nonce());
        return new Rejection(
                BAD_SIGNATURE,
                "on the way, the response's field " + name + " " + how,
                null,
                mayBeStored ? Suspect.CACHE : Suspect.NONE);
    }
}
