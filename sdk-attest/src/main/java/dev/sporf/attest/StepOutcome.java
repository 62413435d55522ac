package dev.sporf.attest;

import java.util.Optional;

/**
 * How one step of a response's check ended. It is for people: only a {@link Verdict} vouches for anything.
 *
 * @param request the method and the URL, less its query
 * @param number the step's number in the format's pages, from 1 to 16. A response skips those of other forms
 * @param check what the step makes sure of
 * @param failure empty if it passed
 */
public record StepOutcome(String request, int number, String check, Optional<RejectedException> failure) {}
