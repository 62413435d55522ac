package dev.sporf.attest.internal.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sporf.attest.internal.check.NodeRecords.Extent;
import dev.sporf.attest.internal.check.NodeRecords.LogName;
import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.LogKind;
import dev.sporf.attest.internal.policy.ApprovedSoftware;
import dev.sporf.attest.internal.policy.LogRule;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.wire.Answer.Inclusion;
import dev.sporf.attest.internal.wire.Bytes;
import dev.sporf.attest.internal.wire.Epoch;
import dev.sporf.attest.internal.wire.Id;
import dev.sporf.attest.internal.wire.Role;
import dev.sporf.attest.testing.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The checks work from what is at hand, and say what is not. */
class PureChecksTest {
    private final Scenario scenario = new Scenario();
    private final PolicyInForce policy = new PolicyInForce(
            PolicyFile.parse(scenario.policy(Scenario.ORIGIN).toString().getBytes(UTF_8)));

    @Test
    void anAppraisalNamesTheLogThatItLacksAndPassesWithIt() throws Exception {
        Epoch epoch = ((Inclusion) scenario.play().answer()).epoch();
        Map<LogName, LogCopy> logs = new HashMap<>();
        NodeRecords records = new NodeRecords() {
            @Override
            public LogCopy log(LogName name, Extent extent, int hint) throws Missing.Log {
                if (!logs.containsKey(name)) {
                    throw new Missing.Log(name, extent, hint);
                }
                return logs.get(name);
            }

            @Override
            public Optional<byte[]> certificate(Id node) throws Missing.Certificate {
                throw new Missing.Certificate(node);
            }
        };
        List<ApprovedSoftware> web = policy.entries(entry -> entry.role() == Role.WEB);
        Instant now = Instant.ofEpochMilli(Scenario.NOW);
        LogName app = new LogName(scenario.web.run.node(), scenario.web.run.boot(), LogKind.APP);

        assertThatThrownBy(() -> AppraisalSteps.appraise(epoch, web, records, now))
                .isInstanceOfSatisfying(Missing.Log.class, missing -> {
                    assertThat(missing.name).isEqualTo(app);
                    assertThat(missing.extent).isEqualTo(Extent.HINTED);
                });

        logs.put(app, new LogCopy(LogKind.APP));
        assertThatThrownBy(() -> AppraisalSteps.appraise(epoch, web, records, now))
                .isInstanceOf(Rejection.class)
                .hasMessageStartingWith("no approved boot state");

        for (LogEntry entry : scenario.web.logs.get(LogKind.APP)) {
            logs.get(app).append(entry.toBytes());
        }
        assertThat(AppraisalSteps.appraise(epoch, web, records, now).epoch()).isSameAs(epoch);
    }

    @Test
    void aLogThatGrowsIsReplayedOnlyFromWhereItEnded() throws Exception {
        LogRule rule = LogRule.DEFAULT_APP;
        LogEntry first = LogEntry.of(rule.pcr(), Bytes.sha256(), "/first");
        LogEntry second = LogEntry.of(rule.pcr(), Bytes.sha256(), "/second");
        LogCopy copy = new LogCopy(LogKind.APP);
        copy.append(first.toBytes());
        byte[] afterFirst = copy.pcrAfter(rule, 1);
        assertThat(afterFirst).isEqualTo(Bytes.sha256(new byte[32], Bytes.sha256(first.data())));

        // A replay from the start would not see this change.
        afterFirst[0] ^= 1;
        copy.append(second.toBytes());
        assertThat(copy.pcrAfter(rule, 2)).isEqualTo(Bytes.sha256(afterFirst, Bytes.sha256(second.data())));
    }

    @Test
    void noCheckNamesTheNetworkAClockOrAThread() throws IOException {
        try (Stream<Path> sources = Files.list(Path.of("src/main/java/dev/sporf/attest/internal/check"))) {
            assertThat(sources)
                    .isNotEmpty()
                    .allSatisfy(source -> assertThat(Files.readString(source))
                            .doesNotContain("internal.live", "java.net.http", "java.nio.file", "java.util.concurrent")
                            .doesNotContain("java.time.Clock", "Instant.now", "System.", "Thread."));
        }
    }
}
