package dev.sporf.cli;

import picocli.CommandLine.Command;

@Command(name = "log", description = "Work with measurement logs.", subcommands = LogReplayCommand.class)
final class LogCommand {}
