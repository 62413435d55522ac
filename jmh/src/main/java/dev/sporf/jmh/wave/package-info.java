/** The Wave experiment: how much chat-like traffic one core can verify under each scheme. */
@NullMarked
package dev.sporf.jmh.wave;

import org.jspecify.annotations.NullMarked;
