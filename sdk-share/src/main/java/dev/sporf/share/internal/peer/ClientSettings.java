package dev.sporf.share.internal.peer;

import dev.sporf.SigningKey;
import dev.sporf.VerifyingKey;
import dev.sporf.share.internal.http.CallSender;
import org.jspecify.annotations.Nullable;

/** The checked settings of a client. {@code ShareClient.Builder} says what each means. */
public record ClientSettings(VerifyingKey origin, @Nullable SigningKey identity, CallSender transport) {}
