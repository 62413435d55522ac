package dev.sporf.prover.internal.attester;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sporf.attest.internal.policy.Finding;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.prover.internal.policy.PolicyWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PolicySelfCheckTest {
    @TempDir
    Path folder;

    private Attester boot(String name) throws IOException {
        Attester attester = Attester.open(AttesterSettings.parse(
                Map.of("tpm", "software", "state-dir", folder.resolve(name).toString())::get));
        load(attester, name + ".jar");
        return attester;
    }

    private void load(Attester attester, String name) throws IOException {
        attester.measure(List.of(Files.writeString(folder.resolve(name), name)));
    }

    private static List<String> check(PolicyFile policy, Role role, Attester attester) throws IOException {
        return PolicySelfCheck.against(policy, role, attester, Instant.now()).stream()
                .map(Finding::toString)
                .toList();
    }

    @Test
    void aMergedPolicyApprovesEachAttesterInItsOwnRoleUntilItLoadsMore() throws IOException {
        try (Attester web = boot("web");
                Attester time = boot("time")) {
            Path file = folder.resolve("policy.json");
            MatchingPolicy.write(
                    MatchingPolicy.merge(List.of(
                            MatchingPolicy.web(web, List.of("http://localhost:*"), "/sporf/", false),
                            MatchingPolicy.time(time))),
                    file);
            PolicyFile policy = PolicyFile.parse(Files.readAllBytes(file));
            assertThat(check(policy, Role.WEB, web)).isEmpty();
            assertThat(check(policy, Role.TIME, time)).isEmpty();
            assertThat(check(policy, Role.WEB, time)).singleElement().asString().startsWith("no web entry lists");

            load(web, "one.jar");
            load(web, "two.jar");
            assertThat(check(policy, Role.WEB, web))
                    .satisfiesExactly(
                            one -> assertThat(one).contains("one.jar"),
                            two -> assertThat(two).contains("two.jar"));
        }
    }

    @Test
    void namesAWrongAttesterAndAWrongPcr() throws IOException {
        try (Attester time = boot("time")) {
            String json = new String(PolicyWriter.toBytes(MatchingPolicy.time(time)), UTF_8);
            PolicyFile wrong = PolicyFile.parse(json.replace("\"software\"", "\"tpm\"")
                    .replace("\"pcr\": 13", "\"pcr\": 12")
                    .getBytes(UTF_8));
            assertThat(check(wrong, Role.TIME, time))
                    .anyMatch(line -> line.contains("the attester is software"))
                    .anyMatch(line -> line.contains("in the policy it is in PCR 12"));
        }
    }
}
