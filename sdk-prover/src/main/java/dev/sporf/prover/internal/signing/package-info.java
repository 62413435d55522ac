/** The short-lived Ed25519 keys that sign responses, and the work that is done for them ahead of time. */
package dev.sporf.prover.internal.signing;
