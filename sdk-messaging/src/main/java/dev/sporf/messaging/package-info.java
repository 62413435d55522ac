/** Signed, numbered messages in channels, verified only when someone looks at them. */
package dev.sporf.messaging;
