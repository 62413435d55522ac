/**
 * Verifies what software a web server was running when it answered.
 *
 * <p>{@link dev.sporf.attest.SporfClient} wraps the JDK's HTTP client, {@link dev.sporf.attest.ResponseVerifier} serves
 * any other, and {@link dev.sporf.attest.Evidence} checks a saved response offline.
 */
package dev.sporf.attest;
