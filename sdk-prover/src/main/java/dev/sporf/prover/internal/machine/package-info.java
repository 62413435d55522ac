/** The machine that a server runs on: its attester, and the logs that explain what the attester quotes. */
package dev.sporf.prover.internal.machine;
