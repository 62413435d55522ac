package dev.sporf.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sporf.internal.codec.Printable;
import dev.sporf.prover.internal.policy.PolicyWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "diff", description = "Show what NEW takes from OLD (-) and adds to it (+).")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PolicyDiffCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Parameters(index = "0", paramLabel = "OLD", description = "A policy, plain or signed.")
    Path older;

    @Parameters(index = "1", paramLabel = "NEW", description = "Likewise.")
    Path newer;

    @Override
    public Integer call() throws IOException {
        Map<String, String> before = facts(older);
        Map<String, String> after = facts(newer);
        printMissing("- ", before, after);
        printMissing("+ ", after, before);
        return 0;
    }

    private void printMissing(String sign, Map<String, String> facts, Map<String, String> other) {
        PrintWriter out = spec.commandLine().getOut();
        facts.forEach((fact, name) -> {
            if (!other.containsKey(fact)) {
                out.println(sign + fact + Printable.of(name));
            }
        });
    }

    /** One line for each thing that the policy says, with a file's name beside it: a name changes nothing. */
    private static Map<String, String> facts(Path file) throws IOException {
        Map<String, String> facts = new LinkedHashMap<>();
        var policy = PolicyWriter.write(PolicyFiles.read(file));
        JsonNode servers = policy.remove("servers");
        policy.properties().forEach(member -> add(facts, member.getKey(), member.getValue()));
        Map<String, Integer> counts = new HashMap<>();
        for (JsonNode server : servers) {
            String role = server.get("role").asText();
            int number = counts.merge(role, 1, Integer::sum);
            add(facts, number == 1 ? role : role + "#" + number, server);
        }
        return facts;
    }

    private static void add(Map<String, String> facts, String where, JsonNode value) {
        if (where.endsWith(".files")) {
            value.properties()
                    .forEach(file -> facts.put(
                            where + " " + file.getKey(), " " + file.getValue().asText()));
        } else if (value.isObject()) {
            value.properties().forEach(member -> add(facts, where + "." + member.getKey(), member.getValue()));
        } else if (value.isArray()) {
            value.forEach(element -> facts.put(where + " " + (element.isObject() ? element : element.asText()), ""));
        } else {
            facts.put(where + " " + Printable.of(value.asText()), "");
        }
    }
}
