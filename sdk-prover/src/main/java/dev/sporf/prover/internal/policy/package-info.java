/** The operator's side of policies and certificates, which no verifier runs. */
package dev.sporf.prover.internal.policy;
