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
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Writes out the parts of a type that a caller or an implementer can depend on, in the same words on every JDK. */
final class Signatures {
    private static final int ACCESS = Modifier.PUBLIC | Modifier.PROTECTED;

    private Signatures() {}

    static boolean isVisible(Class<?> type) {
        return (type.getModifiers() & ACCESS) != 0
                && (type.getEnclosingClass() == null || isVisible(type.getEnclosingClass()));
    }

    /**
     * The type's name, and below it one line for each promise. What it inherits from a hidden class counts as its own.
     *
     * @param wanted picks the type, and its fields and methods, by their simple names
     */
    static String of(Class<?> type, Predicate<String> wanted) throws IllegalAccessException {
        Class<?> outer = type.getEnclosingClass();
        // Examples call a builder's methods without naming its type.
        boolean isBuilder = outer != null && type.getSimpleName().equals("Builder");
        if (!wanted.test((isBuilder ? outer : type).getSimpleName())) {
            return "";
        }
        Set<String> lines = new HashSet<>();
        for (Class<?> owner = type; owner != null && owner != Object.class; owner = owner.getSuperclass()) {
            if (owner != type && isVisible(owner)) {
                lines.add("is " + owner.getName());
                break;
            }
            lines.addAll(members(owner, wanted));
            Stream.of(owner.getGenericInterfaces()).forEach(face -> lines.add("is " + face.getTypeName()));
        }
        if (type.isInterface() && !type.isSealed()) {
            // One line, so that a new abstract method changes it.
            lines.add(Stream.of(type.getMethods())
                    .filter(method -> Modifier.isAbstract(method.getModifiers()))
                    .map(Method::getName)
                    .sorted()
                    .collect(joining(", ", "leaves to an implementer: ", "")));
        }
        return type.getName() + variables(type.getTypeParameters()) + "\n" + Listings.lines("  ", lines);
    }

    private static List<String> members(Class<?> type, Predicate<String> wanted) throws IllegalAccessException {
        List<String> lines = new ArrayList<>();
        for (Field field : visible(type.getDeclaredFields(), wanted)) {
            boolean isConstant = Modifier.isStatic(field.getModifiers())
                    && (field.getType().isPrimitive() || field.getType() == String.class);
            lines.add(field.getName() + ": " + modifiers(field)
                    + field.getGenericType().getTypeName() + (isConstant ? " = " + field.get(null) : ""));
        }
        for (Executable constructor : visible(type.getDeclaredConstructors(), name -> true)) {
            lines.add(call("new", constructor, type));
        }
        for (Method method : visible(type.getDeclaredMethods(), wanted)) {
            lines.add(call(method.getName(), method, method.getGenericReturnType()));
        }
        return lines;
    }

    private static <T extends Member> List<T> visible(T[] members, Predicate<String> wanted) {
        return Stream.of(members)
                .filter(member -> (member.getModifiers() & ACCESS) != 0 && !member.isSynthetic())
                .filter(member -> wanted.test(member.getName()) || Modifier.isAbstract(member.getModifiers()))
                .toList();
    }

    private static String call(String name, Executable call, Type result) {
        return name + variables(call.getTypeParameters()) + "(" + list("", List.of(call.getGenericParameterTypes()))
                + (call.isVarArgs() ? "..." : "") + "): " + modifiers(call) + result.getTypeName()
                + list(" throws ", List.of(call.getGenericExceptionTypes()));
    }

    private static String modifiers(Member member) {
        String words = Modifier.toString(member.getModifiers() & (Modifier.PROTECTED | Modifier.STATIC));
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
