package dev.sporf.prover;

import dev.sporf.attest.internal.policy.Finding;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.prover.internal.attester.Attester;
import dev.sporf.prover.internal.attester.AttesterSettings;
import dev.sporf.prover.internal.attester.MatchingPolicy;
import dev.sporf.prover.internal.attester.PolicySelfCheck;
import dev.sporf.prover.internal.node.ServedPolicy;
import dev.sporf.prover.internal.software.NamedDigest;
import dev.sporf.prover.internal.software.RunningSoftware;
import dev.sporf.prover.internal.software.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The start that web servers and time servers share.
 *
 * @param servedPolicy the file of the {@code policy} setting
 */
record Startup(
        AttesterSettings settings, Role role, @Nullable Path servedPolicy, RunningSoftware software) {
    /** Gives the policy that approves a server on this attester. */
    interface PolicyMaker {
        PolicyFile matching(Attester attester) throws IOException;
    }

    /**
     * Opens the attester, measures the software, writes a software attester's policy and starts the server. If a step
     * fails, the attester is closed again.
     */
    <T> T run(PolicyMaker policy, Function<Attester, T> server) throws IOException {
        Attester attester = Attester.open(settings);
        try {
            List<NamedDigest> measured = software.measure(values(settings), attester.isSoftware());
            refuseUnapproved(measured, attester);
            attester.extend(measured);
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

    static Values values(AttesterSettings settings) {
        return new Values(settings.valueSalt(), "name it in the setting value-salt");
    }

    static Path policyFile(AttesterSettings settings) {
        return settings.stateDir().resolve("policy.json");
    }

    /** What is extended stays until a reboot, and would fail every later start on this host too. */
    private void refuseUnapproved(List<NamedDigest> measured, Attester attester) throws IOException {
        if (servedPolicy == null) {
            return;
        }
        List<Finding> findings = PolicySelfCheck.unlisted(ServedPolicy.read(servedPolicy), role, attester, measured);
        if (!findings.isEmpty()) {
            throw new IOException("this server does not start, since " + servedPolicy + " does not approve it, and"
                    + " nothing was added to its log. Start what is approved, or approve this with `sporf policy"
                    + " create --from` and --build, --jdk, --agent, --jvm-option or --value:\n"
                    + String.join("\n", PolicySelfCheck.firstLines(findings)));
        }
    }
}
