/** The rules of HTTP that a proof must follow on any server: codings, caches, CORS and proxies. */
package dev.sporf.prover.internal.http;
