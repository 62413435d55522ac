package dev.sporf.cli;

import picocli.CommandLine.Command;

@Command(
        name = "policy",
        description = "Create, check, compare and sign policies.",
        subcommands = {
            PolicyCreateCommand.class,
            PolicyCheckCommand.class,
            PolicyDiffCommand.class,
            PolicySignCommand.class,
        })
final class PolicyCommand {}
