/** Other JVMs for a benchmark to run in, and what a JVM holds. */
@NullMarked
package dev.sporf.jmh.jvm;

import org.jspecify.annotations.NullMarked;
