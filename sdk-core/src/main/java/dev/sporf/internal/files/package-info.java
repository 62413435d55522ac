/** Files that are read or replaced whole. */
package dev.sporf.internal.files;
