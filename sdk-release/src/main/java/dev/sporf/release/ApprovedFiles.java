package dev.sporf.release;

import static java.util.stream.Collectors.joining;

import dev.sporf.attest.internal.policy.Digest;
import dev.sporf.prover.internal.software.NamedDigest;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files of one policy entry, with who needs each: the host, or releases of applications. A file stays while anyone
 * does. The names record this, as in {@code [host shop#3] name}, so the signature covers it and verifiers ignore it. A
 * name with no such mark is the host's alone. Not thread-safe.
 */
public final class ApprovedFiles {
    static final String APPLICATION = "[\\w.-]{1,100}";

    private static final String OWNER = APPLICATION + "#\\d{1,15}";
    private static final Pattern MARKED =
            Pattern.compile("\\[(host )?(" + OWNER + "(?: " + OWNER + "){0,99})] (.*)", Pattern.DOTALL);

    private static final class Approval {
        final String name;

        /** For each application, the last release that has the file. */
        final SortedMap<String, Long> releases = new TreeMap<>();

        boolean ofHost;

        /** A file's own name must not pass for a mark. */
        Approval(String name) {
            this.name = MARKED.matcher(name).matches() ? "./" + name : name;
        }

        static Approval parse(String text) {
            Matcher marked = MARKED.matcher(text);
            boolean isMarked = marked.matches();
            Approval approval = new Approval(isMarked ? marked.group(3) : text);
            approval.ofHost = !isMarked || marked.group(1) != null;
            for (String owner : isMarked ? marked.group(2).split(" ", -1) : new String[0]) {
                String[] parts = owner.split("#", 2);
                approval.releases.put(parts[0], Long.valueOf(parts[1]));
            }
            return approval;
        }

        String text() {
            return releases.isEmpty()
                    ? name
                    : releases.entrySet().stream()
                            .map(release -> release.getKey() + "#" + release.getValue())
                            .collect(joining(" ", ofHost ? "[host " : "[", "] " + name));
        }
    }

    private final Map<Digest, Approval> files = new LinkedHashMap<>();

    public ApprovedFiles(Map<Digest, String> named) {
        named.forEach((digest, name) -> files.put(digest, Approval.parse(name)));
    }

    public void addHostFile(NamedDigest file) {
        approve(file).ofHost = true;
    }

    /** For what a log shows, which has the running release too: that must not become the host's. */
    public void addIfAbsent(NamedDigest file) {
        if (!files.containsKey(file.digest())) {
            addHostFile(file);
        }
    }

    public void dropHostFiles() {
        files.values().forEach(approval -> approval.ofHost = false);
        dropUnneeded();
    }

    /** The numbers of the application's releases, from the newest. One that a later release holds whole is not counted. */
    List<Long> releases(String application) {
        return files.values().stream()
                .map(approval -> approval.releases.get(application))
                .filter(Objects::nonNull)
                .distinct()
                .sorted(Comparator.reverseOrder())
                .toList();
    }

    /**
     * If the archive was approved as a file of the host's, by {@code --build} or by a software attester, the release takes
     * it over, with its contents and its values. Otherwise that build would never be dropped.
     */
    void addRelease(String application, long number, Digest archive, List<NamedDigest> release) {
        Approval earlier = files.get(archive);
        String taken = earlier != null && earlier.ofHost ? earlier.name : null;
        for (NamedDigest file : release) {
            Approval approval = approve(file);
            approval.releases.put(application, number);
            if (taken != null && (approval.name.startsWith(taken) || approval.name.startsWith("value:"))) {
                approval.ofHost = false;
            }
        }
    }

    void keepLast(String application, int count) {
        List<Long> kept = releases(application).stream().limit(count).toList();
        files.values()
                .forEach(approval -> approval.releases.computeIfPresent(
                        application, (unused, number) -> kept.contains(number) ? number : null));
        dropUnneeded();
    }

    public Map<Digest, String> toMap() {
        Map<Digest, String> named = new LinkedHashMap<>();
        files.forEach((digest, approval) -> named.put(digest, approval.text()));
        return named;
    }

    private Approval approve(NamedDigest file) {
        return files.computeIfAbsent(file.digest(), unused -> new Approval(file.name()));
    }

    private void dropUnneeded() {
        files.values().removeIf(approval -> !approval.ofHost && approval.releases.isEmpty());
    }
}
