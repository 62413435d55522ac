/** Strict readers and writers of the binary and JSON layouts that the other modules' formats share. */
package dev.sporf.internal.codec;
