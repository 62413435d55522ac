package dev.sporf.it.release;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Writes out all of a type that a caller or an implementer can depend on, in the same words on every JDK. */
final class Signatures {
    private static final int ACCESS = Modifier.PUBLIC | Modifier.PROTECTED;
    private static final int PROMISED = ACCESS | Modifier.STATIC | Modifier.FINAL | Modifier.ABSTRACT;

    private Signatures() {}

    static boolean isVisible(Class<?> type) {
        return (type.getModifiers() & ACCESS) != 0
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    /** The type's line, and then its members in order. What it inherits from a hidden class counts as its own. */
    static String of(Class<?> type) throws IllegalAccessException {
        TreeSet<String> members = new TreeSet<>();
        List<Type> supertypes = new ArrayList<>();
        Class<?> owner = type;
        while (true) {
            members.addAll(members(owner));
            supertypes.addAll(List.of(owner.getGenericInterfaces()));
            if (owner.getSuperclass() == null || isVisible(owner.getSuperclass())) {
                break;
            }
            owner = owner.getSuperclass();
        }
        if (owner.getSuperclass() != null && owner.getSuperclass() != Object.class) {
            supertypes.add(0, owner.getGenericSuperclass());
        }
        String kind = type.isInterface() ? " interface " : " class ";
        String head = Modifier.toString(type.getModifiers() & PROMISED)
                + (type.isSealed() ? " sealed" : "")
                + kind
                + type.getName()
                + variables(type.getTypeParameters())
                + list(" is ", supertypes);
        return head + "\n" + members.stream().map(line -> "  " + line + "\n").collect(joining());
    }

    private static List<String> members(Class<?> type) throws IllegalAccessException {
        List<String> lines = new ArrayList<>();
        for (Field field : visible(type.getDeclaredFields())) {
            boolean isConstant = Modifier.isStatic(field.getModifiers())
                    && (field.getType().isPrimitive() || field.getType() == String.class);
            lines.add(field.getName() + ": " + modifiers(field)
                    + field.getGenericType().getTypeName() + (isConstant ? " = " + field.get(null) : ""));
        }
        for (Executable constructor : visible(type.getDeclaredConstructors())) {
            lines.add(call("new", constructor, type));
        }
        for (Method method : visible(type.getDeclaredMethods())) {
            lines.add(call(method.getName(), method, method.getGenericReturnType()));
        }
        return lines;
    }

    private static <T extends Member> List<T> visible(T[] members) {
        return Stream.of(members)
                .filter(member -> (member.getModifiers() & ACCESS) != 0 && !member.isSynthetic())
                .toList();
    }

    private static String call(String name, Executable call, Type result) {
        return name + variables(call.getTypeParameters()) + "(" + list("", List.of(call.getGenericParameterTypes()))
                + (call.isVarArgs() ? "..." : "") + "): " + modifiers(call) + result.getTypeName()
                + list(" throws ", List.of(call.getGenericExceptionTypes()));
    }

    private static String modifiers(Member member) {
        String words = Modifier.toString(member.getModifiers() & PROMISED & ~Modifier.PUBLIC);
        return words.isEmpty() ? "" : words + " ";
    }

    private static String variables(TypeVariable<?>[] variables) {
        return variables.length == 0
                ? ""
                : Stream.of(variables)
                        .map(variable -> variable + list(" extends ", List.of(variable.getBounds())))
                        .collect(joining(", ", "<", ">"))
                        .replace(" extends java.lang.Object", "");
    }

    private static String list(String prefix, List<Type> types) {
        return types.isEmpty() ? "" : types.stream().map(Type::getTypeName).collect(joining(", ", prefix, ""));
    }
}
