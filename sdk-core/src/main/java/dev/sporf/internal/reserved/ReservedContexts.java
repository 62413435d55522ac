package dev.sporf.internal.reserved;

import dev.sporf.SignQueue;
import dev.sporf.SigningKey;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;

/**
 * Lets Sporf's own modules sign in the contexts that start with {@code sporf/}. The public builder
 * refuses those, so that an application which signs in a context of its caller's choice cannot be
 * made to sign a policy.
 */
public final class ReservedContexts {
    private ReservedContexts() {}

    /** As {@link SignQueue#builder}, for a context that starts with {@code sporf/}. */
    public static SignQueue.Builder signQueue(SigningKey key, String context) {
        if (!context.startsWith("sporf/")) {
            throw new IllegalArgumentException("not a reserved context: " + context);
        }
        // Reflection inside one module: the only way across packages that adds nothing public.
        try {
            Constructor<SignQueue.Builder> builder =
                    SignQueue.Builder.class.getDeclaredConstructor(SigningKey.class, String.class);
            builder.setAccessible(true);
            return builder.newInstance(key, context);
        } catch (InvocationTargetException e) {
            throw new IllegalArgumentException(String.valueOf(e.getCause()), e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("SignQueue.Builder has lost its constructor", e);
        }
    }
}
