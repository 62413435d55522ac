/** The static files, kept current as they change, and the tree of those that have been served. */
package dev.sporf.prover.internal.files;
