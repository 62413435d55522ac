package dev.sporf.servlet.internal.upload;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import org.jspecify.annotations.Nullable;

/** Reflective calls that throw what the direct call would. */
final class Reflection {
    private Reflection() {}

    /** Calls a method that may do I/O. */
    static @Nullable Object invoke(Method method, @Nullable Object target, @Nullable Object @Nullable ... arguments)
            throws IOException {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof IOException fault) {
                throw fault;
            }
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof RuntimeException fault ? fault : new UndeclaredThrowableException(e);
        } catch (IllegalAccessException e) {
            throw new UndeclaredThrowableException(e);
        }
    }

    /** Calls a method that declares no exception. */
    static @Nullable Object call(Method method, @Nullable Object target, @Nullable Object... arguments) {
        try {
            return invoke(method, target, arguments);
        } catch (IOException e) {
            throw new UndeclaredThrowableException(e);
        }
    }

    /** Calls a method that declares no exception and never returns null. */
    static Object get(Method method, @Nullable Object target, @Nullable Object... arguments) {
        Object result = call(method, target, arguments);
        if (result == null) {
            throw new IllegalStateException("the container has recycled the request");
        }
        return result;
    }

    static Field field(Class<?> type, String name) throws NoSuchFieldException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    static Object read(Field field, Object target) {
        try {
            return field.get(target);
        } catch (IllegalAccessException e) {
            throw new UndeclaredThrowableException(e);
        }
    }

    static void write(Field field, Object target, @Nullable Object value) {
        try {
            field.set(target, value);
        } catch (IllegalAccessException e) {
            throw new UndeclaredThrowableException(e);
        }
    }

    static Class<?> sibling(Class<?> type, String name) throws ClassNotFoundException {
        return Class.forName(name, false, type.getClassLoader());
    }

    /** The proxy's class belongs to the interface's loader, and refers to nothing of the application's. */
    static Object implement(Class<?> type, InvocationHandler handler) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
    }
}
