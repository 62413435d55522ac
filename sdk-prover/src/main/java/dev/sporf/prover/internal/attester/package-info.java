/** A server's attester, and the logs that explain what it quotes. */
package dev.sporf.prover.internal.attester;
