/**
 * Batch signatures. A {@link dev.sporf.SignQueue} signs many messages with one public-key
 * operation; a {@link dev.sporf.Verifier} checks any one of them alone, and a {@link
 * dev.sporf.VerifyQueue} checks many with few operations.
 */
package dev.sporf;
