package dev.sporf.fuzz;

/** What a parser made of an input. {@code text} is all that it vouches for, or else its reason for refusing. */
record Verdict(boolean accepted, String text) {}
