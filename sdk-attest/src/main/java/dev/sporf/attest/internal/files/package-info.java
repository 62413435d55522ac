/** The tree of static files, kept current as they change. */
package dev.sporf.attest.internal.files;
