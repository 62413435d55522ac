/** The tree of static files, kept current as they change. */
package dev.sporf.prover.internal.files;
