package dev.sporf.cli;

import dev.sporf.attest.Evidence;
import dev.sporf.attest.Policy;
import dev.sporf.attest.RejectedException;
import dev.sporf.internal.codec.Printable;
import dev.sporf.internal.files.WholeFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The form of {@code sporf verify} that checks evidence files. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class EvidenceOptions {
    @Option(names = "--policy", required = true, paramLabel = "POLICY", description = "Check evidence files, offline.")
    Path policyFile;

    @Option(names = "--release-key", paramLabel = "PUB", description = "The key of a signed policy.")
    @Nullable
    Path releaseKey;

    @Option(names = "--body", description = "Print the saved body, and the verdict on standard error.")
    boolean printsBody;

    @Option(
            names = "--request-body",
            paramLabel = "FILE",
            description = "Also check that the server received this body, which the evidence need not hold.")
    @Nullable
    Path requestBody;

    /** Judges every file, and returns the worst status. */
    int verify(CommandLine command, List<Path> files) throws IOException {
        Policy policy = PolicyFiles.trusted(policyFile, releaseKey);
        int status = 0;
        for (Path file : files) {
            try {
                Evidence evidence = Evidence.verify(file, policy);
                if (requestBody != null) {
                    try (InputStream body = WholeFiles.open(requestBody)) {
                        evidence.verifyRequestBody(body);
                    }
                }
                print(command, file, evidence);
            } catch (RejectedException e) {
                status = Math.max(status, Failures.report(command, new Rejected(file + ": " + e.getMessage(), e)));
            } catch (IOException e) {
                status = Math.max(status, Failures.report(command, e));
            }
        }
        return status;
    }

    /** A server that read no byte of a body matches any file. */
    private static String bodyClaim(Evidence evidence) {
        return evidence.verdict().uncovered().stream().anyMatch(entry -> entry.startsWith("request body after"))
                ? ". As far as the server read it, the request's body was the start of "
                : ". The request's body was ";
    }

    private void print(CommandLine command, Path file, Evidence evidence) throws IOException {
        String request = Printable.of(file + ": " + evidence.method() + " " + evidence.uri());
        (printsBody ? command.getErr() : command.getOut())
                .println(request + ", status " + evidence.statusCode() + ": " + evidence.verdict()
                        + (requestBody == null ? "" : bodyClaim(evidence) + requestBody));
        if (printsBody) {
            PrintStream out = Sporf.stdout(command.getCommandSpec());
            out.writeBytes(evidence.body());
            Sporf.requireWritten(out);
        }
    }
}
