/**
 * A federated chat. {@link dev.sporf.chat.Chat} signs and verifies its messages, and {@link dev.sporf.chat.ChatApp}
 * proves its responses; the rest is what any chat needs.
 */
@NullMarked
package dev.sporf.chat;

import org.jspecify.annotations.NullMarked;
