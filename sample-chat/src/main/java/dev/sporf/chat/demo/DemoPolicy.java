package dev.sporf.chat.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.sporf.prover.internal.attester.Attester;
import dev.sporf.prover.internal.attester.AttesterSettings;
import dev.sporf.prover.internal.attester.MatchingPolicy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Writes one policy that approves the demo's servers as they are at the start. That is trust on first use: a real
 * policy is made from a release, away from the server.
 */
final class DemoPolicy {
    private static final ObjectMapper JSON = new ObjectMapper();

    private DemoPolicy() {}

    static void write(Demo.Settings settings, List<Site> sites) throws IOException {
        if (settings.isPretend()) {
            merge(settings, sites);
        } else {
            readTpm(settings, sites);
        }
    }

    /** With the software attester, each server has written a policy for itself. */
    private static void merge(Demo.Settings settings, List<Site> sites) throws IOException {
        JsonNode policy = ownPolicy(settings.machineFolder(Demo.TIME_SERVER));
        ArrayNode servers = policy.withArrayProperty("servers");
        for (Site site : sites) {
            servers.addAll(ownPolicy(settings.machineFolder(site.name)).withArrayProperty("servers"));
        }
        JSON.writerWithDefaultPrettyPrinter().writeValue(settings.policy().toFile(), policy);
    }

    private static JsonNode ownPolicy(Path folder) throws IOException {
        return JSON.readTree(folder.resolve("policy.json").toFile());
    }

    /** No public API lets a server with a TPM approve itself, so this alone uses the SDK's internal classes. */
    private static void readTpm(Demo.Settings settings, List<Site> sites) throws IOException {
        List<String> origins =
                sites.stream().flatMap(site -> site.origins().stream()).toList();
        try (Attester machine = Attester.open(AttesterSettings.parse(settings.machine(Demo.TIME_SERVER)::get))) {
            MatchingPolicy.write(
                    MatchingPolicy.merge(List.of(
                            MatchingPolicy.time(machine),
                            MatchingPolicy.web(machine, origins, "/.well-known/sporf/", false))),
                    settings.policy());
        }
    }
}
