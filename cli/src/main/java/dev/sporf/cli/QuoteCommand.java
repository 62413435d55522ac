package dev.sporf.cli;

import picocli.CommandLine.Command;

@Command(name = "quote", description = "Work with TPM 2.0 quotes.", subcommands = QuoteCheckCommand.class)
final class QuoteCommand {}
