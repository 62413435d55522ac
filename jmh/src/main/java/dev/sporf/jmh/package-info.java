/** JMH benchmarks, and the runner that sets each beside its baseline. */
@NullMarked
package dev.sporf.jmh;

import org.jspecify.annotations.NullMarked;
