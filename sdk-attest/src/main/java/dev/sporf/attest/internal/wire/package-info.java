/** The bytes that servers write and verifiers read, as docs/formats/ gives them. Pure: no threads, no I/O, no trust. */
package dev.sporf.attest.internal.wire;
