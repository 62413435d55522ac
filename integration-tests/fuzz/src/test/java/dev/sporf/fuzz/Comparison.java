package dev.sporf.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sporf.internal.codec.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * Gives the same inputs to a Java parser and to its JavaScript twin, which runs in Node under a small heap. Both are
 * held to the oracles of {@link Parser}, and must agree on what they accept. Not thread-safe.
 */
final class Comparison implements AutoCloseable {
    private static final Duration HANG = Duration.ofSeconds(30);
    private static final Pattern KNOWN =
            Pattern.compile("enrolmentKeys\\[\\d+] is wrong: not a valid public key|the evidence's url is wrong");

    private final Process node;
    private final BufferedReader answers;
    private final Map<Parser, Set<String>> genuine = new HashMap<>();

    Comparison() throws IOException {
        node = new ProcessBuilder(
                        "node",
                        "--max-old-space-size=96",
                        Samples.ROOT
                                .resolve("integration-tests/fuzz/src/test/js/judge.js")
                                .toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        answers = node.inputReader(UTF_8);
    }

    /** The long form, for a target and a number of seconds: what Jazzer has kept, and then new mutations. */
    public static void main(String[] arguments) throws Exception {
        Target target = Target.named(arguments[0]);
        List<Parser> all = target.parsers();
        List<Parser> twins =
                all.stream().filter(parser -> parser.question != null).toList();
        long number = new Random().nextLong();
        for (Parser parser : twins) {
            try (Comparison comparison = new Comparison()) {
                long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(arguments[1])) / twins.size();
                List<byte[]> kept = JazzerTarget.kept(target, all, parser);
                kept.forEach(input -> comparison.compare(parser, input));
                Mutator mutator = new Mutator(parser.seeds, number);
                int count = kept.size();
                for (; System.nanoTime() - end < 0; count++) {
                    comparison.compare(parser, mutator.next());
                }
                System.out.printf(
                        "%s: Java and JavaScript agree on %d inputs (mutator %d)%n", parser.name, count, number);
            }
        }
    }

    /** Returns JavaScript's verdict. */
    Verdict compare(Parser parser, byte[] input) {
        try {
            Verdict java = parser.judge(input);
            Verdict script = ask(parser, input);
            if (parser.authenticates && script.accepted()) {
                Set<String> said =
                        genuine.computeIfAbsent(parser, unused -> parser.vouchedFor(seed -> ask(parser, seed)));
                Parser.check(said.contains(script.text()), "in JavaScript, " + script.text());
            }
            if (java.accepted() != script.accepted() && !isKnownDifference(java)) {
                throw new AssertionError("Java gives " + java + ", and JavaScript " + script);
            }
            return script;
        } catch (AssertionError e) {
            throw parser.failure(input, e);
        }
    }

    /**
     * Java is stricter in two cases, and neither lets anything false through JavaScript. One is an enrolment key that is
     * not a point of the curve: JavaScript has no curve arithmetic with which to tell, and no signature verifies under
     * such a key. The other is evidence whose URL a browser takes and {@code java.net.URI} does not, such as one with
     * {@code |} in its query.
     */
    private static boolean isKnownDifference(Verdict java) {
        return !java.accepted() && KNOWN.matcher(java.text()).find();
    }

    private Verdict ask(Parser parser, byte[] input) {
        ObjectNode question = Json.newObject().put("parser", parser.name);
        parser.question.write(input, question);
        CompletableFuture<Void> answered = new CompletableFuture<>();
        var unused = answered.orTimeout(HANG.toSeconds(), TimeUnit.SECONDS).exceptionally(timeout -> {
            close();
            return null;
        });
        try {
            node.outputWriter(UTF_8)
                    .append(Samples.JSON.writeValueAsString(question))
                    .append('\n')
                    .flush();
            String line = answers.readLine();
            if (line == null) {
                throw new IOException("no answer");
            }
            JsonNode answer = Samples.JSON.readTree(line);
            if (answer.has("crash")) {
                throw new AssertionError(
                        "crash in JavaScript: " + answer.get("crash").asText());
            }
            return new Verdict(
                    answer.get("accepted").asBoolean(), answer.get("text").asText());
        } catch (IOException e) {
            throw new AssertionError(
                    answered.isDone()
                            ? "Node hung"
                            : "Node ended with status " + node.onExit().join().exitValue(),
                    e);
        } finally {
            answered.complete(null);
        }
    }

    @Override
    public void close() {
        node.destroyForcibly();
    }
}
