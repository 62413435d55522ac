/** The leaves of responses, from the moment they are made until their proofs expire, on one node and across a farm. */
package dev.sporf.prover.internal.ledger;
