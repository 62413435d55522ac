package dev.sporf.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.util.stream.Collectors.toSet;

import dev.sporf.Scheme;
import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import dev.sporf.internal.files.WholeFiles;
import dev.sporf.internal.reserved.ReservedContexts;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "sign", description = "Sign files as one batch, and write each signature to FILE.sporf.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SignCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--key", required = true, paramLabel = "KEY", description = "In PEM, or a .p12 or .pfx file.")
    Path keyFile;

    @Mixin
    PassphraseOptions passphrase;

    @Option(names = "--scheme", paramLabel = "SCHEME", description = "simple, merkle (the default) or spliced.")
    Scheme scheme = Scheme.MERKLE;

    @Option(names = "--context", paramLabel = "NAME", description = "Sign in an application's context.")
    String context = FileSignatures.CONTEXT;

    @Parameters(arity = "1..*", paramLabel = "FILE", description = "A file of any size.")
    List<Path> files;

    @Override
    public Integer call() throws IOException {
        refuseToReplaceInputs();
        // Every file is read before any signature is written, so an unreadable one changes nothing.
        Map<Path, CompletableFuture<byte[]>> signatures = new LinkedHashMap<>();
        try (SignQueue queue = queue(passphrase.open(keyFile))) {
            for (Path file : files) {
                try (InputStream in = WholeFiles.open(file)) {
                    signatures.put(FileSignatures.of(file), queue.submit(in, null));
                }
            }
        }
        for (var signature : signatures.entrySet()) {
            Files.write(signature.getKey(), signature.getValue().join(), CREATE, TRUNCATE_EXISTING, NOFOLLOW_LINKS);
            spec.commandLine()
                    .getOut()
                    .println(Failures.oneLine(signature.getKey().toString()));
        }
        return 0;
    }

    private SignQueue queue(SigningKey key) {
        SignQueue.Builder builder = context.equals(FileSignatures.CONTEXT)
                ? ReservedContexts.signQueue(key, context)
                : SignQueue.builder(key, context);
        return builder.scheme(scheme).capacity(files.size()).manual().build();
    }

    private void refuseToReplaceInputs() throws IOException {
        Set<Path> inputs = files.stream().map(SignCommand::absolute).collect(toSet());
        inputs.add(absolute(keyFile));
        for (Path file : files) {
            Path output = FileSignatures.of(file);
            if (inputs.contains(absolute(output))) {
                throw new IOException(output + ": is an input, and the signature of " + file + " would replace it");
            }
            if (Files.isSymbolicLink(output)) {
                throw new IOException(output + ": is a symbolic link");
            }
        }
    }

    private static Path absolute(Path file) {
        return file.toAbsolutePath().normalize();
    }
}
