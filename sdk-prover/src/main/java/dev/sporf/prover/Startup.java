package dev.sporf.prover;

import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.prover.internal.attester.Attester;
import dev.sporf.prover.internal.attester.AttesterSettings;
import dev.sporf.prover.internal.attester.MatchingPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.function.Function;

/** The start that web servers and time servers share. */
final class Startup {
    /** Gives the policy that approves a server on this attester. */
    interface PolicyMaker {
        PolicyFile matching(Attester attester) throws IOException;
    }

    private Startup() {}

    /**
     * Opens the attester, measures the files, writes a software attester's policy and starts the server. If a step
     * fails, the attester is closed again.
     */
    static <T> T run(
            AttesterSettings settings, Collection<Path> files, PolicyMaker policy, Function<Attester, T> server)
            throws IOException {
        Attester attester = Attester.open(settings);
        try {
            attester.measure(files);
            if (attester.isSoftware()) {
                Files.createDirectories(settings.stateDir());
                MatchingPolicy.write(policy.matching(attester), policyFile(settings));
            }
            return server.apply(attester);
        } catch (IOException | RuntimeException e) {
            attester.close();
            throw e;
        }
    }

    static Path policyFile(AttesterSettings settings) {
        return settings.stateDir().resolve("policy.json");
    }
}
