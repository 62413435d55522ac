/** What a verified stream costs a Jetty server and its clients: delay, CPU, bytes, memory and quotes. */
@NullMarked
package dev.sporf.jmh.streams;

import org.jspecify.annotations.NullMarked;
