/**
 * Proves the responses of an HTTP server. It knows no container: an adapter, such as the servlet filter, carries
 * requests and responses to a {@link dev.sporf.prover.Prover}.
 */
package dev.sporf.prover;
