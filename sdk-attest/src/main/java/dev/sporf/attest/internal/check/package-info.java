/**
 * The checks. They use no network, clock or thread: from what they are given they reach a result, throw a {@link
 * Rejection}, or say what is {@link Missing}. Start with {@link ResponseSteps} and {@link AppraisalSteps}.
 */
package dev.sporf.attest.internal.check;
