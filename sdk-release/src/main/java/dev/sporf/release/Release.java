package dev.sporf.release;

import dev.sporf.attest.internal.policy.Digest;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.prover.internal.policy.PolicyWriter;
import dev.sporf.prover.internal.software.Jdk;
import dev.sporf.prover.internal.software.NamedDigest;
import dev.sporf.prover.internal.software.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One build of an application, with its configuration in each environment.
 *
 * @param application tells its releases from those of others on the same hosts
 * @param environmentFiles none if the nodes run the archive as it is
 * @param keep how many of its releases a policy approves, with this one
 */
public record Release(String application, Path archive, List<Path> environmentFiles, Values values, int keep) {
    public static final int USUAL_KEEP = 3;

    public Release {
        if (!application.matches(ApprovedFiles.APPLICATION)) {
            throw new IllegalArgumentException("an application's name is 1 to 100 letters, digits, '.', '_' and '-'");
        }
        if (keep < 1) {
            throw new IllegalArgumentException("keep must be at least 1");
        }
    }

    /** It goes by the files' names, which bind nothing, so it is only advice. */
    public static boolean lacksJdk(ServerEntry entry) {
        return !entry.logs().isEmpty() && entry.files().values().stream().noneMatch(Jdk::isClasses);
    }

    /** The next draft: the base with this release, less the oldest ones, and with the next serial. */
    public PolicyFile addTo(PolicyFile base, Consumer<String> warn) throws IOException, InterruptedException {
        List<Environment> environments = environments(base);
        Build build = Build.of(archive);
        List<List<NamedDigest>> measured = new ArrayList<>();
        for (Environment environment : environments) {
            measured.add(environment.measure(build, values));
        }
        long number = 1
                + base.servers().stream()
                        .flatMap(entry -> new ApprovedFiles(entry.files()).releases(application).stream())
                        .reduce(0L, Math::max);

        List<ServerEntry> entries = new ArrayList<>();
        for (ServerEntry entry : base.servers()) {
            List<NamedDigest> release = new ArrayList<>();
            for (int i = 0; i < environments.size(); i++) {
                if (isFor(environments.get(i), entry)) {
                    release.addAll(build.files());
                    release.addAll(measured.get(i));
                }
            }
            ApprovedFiles files = new ApprovedFiles(entry.files());
            files.addRelease(application, number, build.digest(), release);
            files.keepLast(application, keep);
            ServerEntry next = withFiles(entry, files.toMap());
            if (!release.isEmpty() && lacksJdk(next)) {
                warn.accept("the entry for " + entry.origins() + " names no JDK, and nodes measure theirs: approve it"
                        + " with `sporf policy create --jdk`, or as an environment's jdk");
            }
            entries.add(next);
        }
        long serial = base.serial() == null ? 1 : base.serial() + 1;
        return PolicyFile.parse(PolicyWriter.toBytes(new PolicyFile(
                base.name(), serial, base.expires(), base.maxAgeSeconds(), base.skewSeconds(), entries)));
    }

    /** An entry approves each of its values at each of its origins, so staging's must stay out of production's entry. */
    private List<Environment> environments(PolicyFile policy) throws IOException {
        List<Environment> environments = new ArrayList<>();
        for (Path file : environmentFiles) {
            environments.add(EnvironmentFile.read(file, System.getenv()));
        }
        if (environments.isEmpty()) {
            environments.add(Environment.EMPTY);
        }
        for (Environment environment : environments) {
            List<ServerEntry> entries = policy.servers().stream()
                    .filter(entry -> isFor(environment, entry))
                    .toList();
            String name = "the environment " + environment.name();
            if (entries.isEmpty()) {
                throw new IOException("the policy has no web entry for " + name + ": add one with `sporf host add`");
            }
            long sites = entries.stream()
                    .map(entry -> Set.copyOf(entry.origins()))
                    .distinct()
                    .count();
            if (environment.origin() == null && (sites > 1 || environments.size() > 1)) {
                throw new IOException(name + " needs an origin, since there are several environments or sites");
            }
            for (Environment other : environments) {
                WebOrigin origin = other.origin();
                if (origin != null
                        && !origin.equals(environment.origin())
                        && environment.origin() != null
                        && entries.stream().anyMatch(entry -> entry.serves(origin))) {
                    throw new IOException(name + " shares a policy entry with " + other.name()
                            + ", so either could run the other's configuration: give each origin an entry of its own");
                }
            }
        }
        return environments;
    }

    private static boolean isFor(Environment environment, ServerEntry entry) {
        WebOrigin origin = environment.origin();
        return entry.role() == Role.WEB && (origin == null || entry.serves(origin));
    }

    private static ServerEntry withFiles(ServerEntry entry, Map<Digest, String> files) {
        return new ServerEntry(
                entry.role(),
                entry.origins(),
                entry.endpoint(),
                entry.requestFields(),
                entry.software(),
                entry.keys(),
                entry.vouchers(),
                entry.ownClock(),
                entry.bootStates(),
                entry.logs(),
                files);
    }
}
