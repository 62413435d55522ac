package dev.sporf.fuzz;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** What bin/fuzz gives Jazzer. An input's first byte picks one of the target's parsers. */
public final class JazzerTarget {
    private static List<Parser> parsers;

    private JazzerTarget() {}

    /** Takes the target's name, and adds its seeds to its corpus. Jazzer reads that folder afterwards. */
    public static void fuzzerInitialize(String[] arguments) throws Exception {
        parsers = Target.named(arguments[0]).parsers();
        Path corpus = corpus(Target.named(arguments[0]));
        for (int i = 0; i < parsers.size(); i++) {
            int number = 0;
            for (byte[] seed : parsers.get(i).seeds) {
                for (byte[] form : List.of(seed, Folding.unfold(seed))) {
                    Files.write(
                            corpus.resolve("seed-" + i + "-" + number++),
                            ByteBuffer.allocate(1 + form.length)
                                    .put((byte) i)
                                    .put(form)
                                    .array());
                }
            }
        }
    }

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length > 0) {
            parsers.get(choice(input, parsers)).judge(body(input));
        }
    }

    /** What Jazzer has kept so far for one of the target's parsers. */
    static List<byte[]> kept(Target target, List<Parser> all, Parser parser) throws IOException {
        List<byte[]> inputs = new ArrayList<>();
        try (Stream<Path> files = Files.list(corpus(target))) {
            for (Path file : files.sorted().toList()) {
                byte[] input = Files.readAllBytes(file);
                if (input.length > 0 && choice(input, all) == all.indexOf(parser)) {
                    inputs.add(body(input));
                }
            }
        }
        return inputs;
    }

    private static Path corpus(Target target) throws IOException {
        return Files.createDirectories(
                Samples.ROOT.resolve("integration-tests/fuzz/target/corpus").resolve(target.label()));
    }

    private static int choice(byte[] input, List<Parser> all) {
        return Byte.toUnsignedInt(input[0]) % all.size();
    }

    private static byte[] body(byte[] input) {
        return Folding.fold(Arrays.copyOfRange(input, 1, input.length));
    }
}
