/** Measurement logs in the forms of Linux IMA, and their replay. Pure: no threads, no I/O. */
package dev.sporf.attest.internal.log;
