/** What {@code bin/demo} adds to the chat: two servers and a time server in one process, and ways to attack them. */
@NullMarked
package dev.sporf.chat.demo;

import org.jspecify.annotations.NullMarked;
