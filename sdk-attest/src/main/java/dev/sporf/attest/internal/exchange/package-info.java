/** The commitments of docs/formats/exchange.md, as servers and clients both compute them. Pure: no threads, no I/O. */
package dev.sporf.attest.internal.exchange;
