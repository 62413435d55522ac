/** Attested time: the time server's engine, and the web server's client of it. */
package dev.sporf.prover.internal.time;
