package dev.sporf.fuzz;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * One way in for hostile bytes, with its seeds and its oracles. A finding is an {@link AssertionError}:
 *
 * <ul>
 *   <li>a crash: anything thrown but a declared refusal, or a refusal that has no message or hides a bug of ours;
 *   <li>a false acceptance: a reader's own {@link #check} fails, or one that {@link #authenticates} vouches for
 *       something that no seed says, though the fuzzer cannot sign.
 * </ul>
 */
public final class Parser {
    private static final List<Class<?>> BUGS = List.of(
            NullPointerException.class,
            IndexOutOfBoundsException.class,
            ClassCastException.class,
            NegativeArraySizeException.class,
            ArithmeticException.class);

    /** Returns what it takes the input to say, or throws. */
    public interface Reader {
        Object read(byte[] input) throws Exception;
    }

    /** Puts an input into the question that judge.js answers. */
    interface Question {
        void write(byte[] input, ObjectNode question);
    }

    final String name;
    final List<byte[]> seeds;
    private final Reader reader;
    private List<Class<?>> refusals = List.of();
    boolean authenticates;
    Question question;
    private Set<String> genuine;

    public Parser(String name, List<byte[]> seeds, Reader reader) {
        this.name = name;
        this.seeds = seeds;
        this.reader = reader;
    }

    /** A format with one encoding: what is accepted must be written back as the same bytes. */
    public static Parser canonical(String name, List<byte[]> seeds, Reader rewrite) {
        return new Parser(name, seeds, input -> {
            check(Arrays.equals(input, (byte[]) rewrite.read(input)), "it is written back as other bytes");
            return "";
        });
    }

    public static void check(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError("false acceptance: " + otherwise);
        }
    }

    public Parser refusesWith(Class<?>... types) {
        refusals = List.of(types);
        return this;
    }

    /** The fuzzer cannot sign, so whatever is accepted must say the same as a seed that is accepted. */
    public Parser authenticates() {
        authenticates = true;
        return this;
    }

    Parser inJavaScript(Question question) {
        this.question = question;
        return this;
    }

    Verdict judge(byte[] input) {
        Verdict verdict = read(input);
        if (authenticates && verdict.accepted()) {
            if (genuine == null) {
                genuine = vouchedFor(this::read);
            }
            check(genuine.contains(verdict.text()), verdict.text());
        }
        return verdict;
    }

    /** A finding, with the input that shows it. */
    AssertionError failure(byte[] input, AssertionError finding) {
        return new AssertionError(
                name + " fails on the input " + Base64.getEncoder().encodeToString(input), finding);
    }

    /** What the seeds say, to an implementation of this parser. */
    Set<String> vouchedFor(Function<byte[], Verdict> implementation) {
        return seeds.stream()
                .map(implementation)
                .filter(Verdict::accepted)
                .map(Verdict::text)
                .collect(Collectors.toSet());
    }

    private Verdict read(byte[] input) {
        try {
            return new Verdict(true, String.valueOf(reader.read(input)));
        } catch (Exception e) {
            if (refusals.stream().noneMatch(type -> type.isInstance(e)) || e.getMessage() == null || hidesBug(e)) {
                throw new AssertionError("crash in " + name, e);
            }
            return new Verdict(false, e.getMessage());
        }
    }

    /** Libraries report bad input with such exceptions, and we wrap them. Our own code may not. */
    private static boolean hidesBug(Throwable failure) {
        boolean isOurs = failure.getStackTrace().length > 0
                && failure.getStackTrace()[0].getClassName().startsWith("dev.sporf.");
        return (isOurs && BUGS.stream().anyMatch(type -> type.isInstance(failure)))
                || (failure.getCause() != null && hidesBug(failure.getCause()));
    }
}
