/** The reading of named settings, which the filter and the time server share. */
package dev.sporf.prover.internal.settings;
