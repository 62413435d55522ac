/** What a web server and a time server have in common: the quoting loop, waiting requests, faults and replies. */
package dev.sporf.prover.internal.node;
