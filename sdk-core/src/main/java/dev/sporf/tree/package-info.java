/** RFC 9162 Merkle trees over SHA-256, and their proofs. Nothing here starts a thread or does I/O. */
package dev.sporf.tree;
