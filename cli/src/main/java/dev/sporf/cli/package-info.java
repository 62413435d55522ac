/** The {@code sporf} command: one class for each subcommand, listed in {@link dev.sporf.cli.Sporf}. */
@NullMarked
package dev.sporf.cli;

import org.jspecify.annotations.NullMarked;
