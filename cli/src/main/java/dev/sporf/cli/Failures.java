package dev.sporf.cli;

import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Turns every failure into one line on stderr and an exit status: 1 for {@link Rejected}, otherwise 2. */
final class Failures {
    static final int REJECTED = 1;
    static final int UNUSABLE = 2;

    private Failures() {}

    static int usage(ParameterException e) {
        CommandLine command = e.getCommandLine();
        print(command, e.getMessage() + " (see '" + command.getCommandSpec().qualifiedName() + " --help')");
        return UNUSABLE;
    }

    static int report(CommandLine command, Throwable failure) {
        Throwable cause = unwrap(failure);
        print(command, describe(cause));
        return cause instanceof Rejected ? REJECTED : UNUSABLE;
    }

    /** Replaces control characters, so that a hostile name can neither add a line nor steer the terminal. */
    static String oneLine(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    }

    private static Throwable unwrap(Throwable failure) {
        boolean wrapper = failure instanceof CompletionException
                || failure instanceof ExecutionException
                || failure instanceof UncheckedIOException;
        Throwable cause = failure.getCause();
        return wrapper && cause != null ? unwrap(cause) : failure;
    }

    private static String describe(Throwable failure) {
        if (failure instanceof NoSuchFileException e) {
            return e.getFile() + ": no such file";
        }
        if (failure instanceof AccessDeniedException e) {
            return e.getFile() + ": permission denied";
        }
        if (failure instanceof FileAlreadyExistsException e) {
            return e.getFile() + ": already exists";
        }
        String message = failure.getMessage();
        return message == null ? failure.getClass().getSimpleName() : message;
    }

    private static void print(CommandLine command, String message) {
        command.getErr().println("sporf: " + oneLine(message));
    }
}
