package dev.sporf.attest.internal.check;

import static dev.sporf.attest.Cause.WRONG_REQUEST;
import static dev.sporf.attest.internal.check.Rejection.require;

import dev.sporf.attest.internal.exchange.RequestFields;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A request's range and conditions. Caches add and strip them, so the answer is held to them in place of a commitment.
 *
 * @param range null if the request had none, and empty if it is not known
 */
public record Conditions(@Nullable String range, @Nullable String ifRange, boolean mayFail) {
    /** Of a client that does not show its fields, and sent no range. */
    public static final Conditions NO_RANGE = new Conditions(null, null, true);

    public static final Conditions UNKNOWN = new Conditions("", null, true);

    /** {@code headers} are by lower-case name. */
    public static Conditions of(Map<String, List<String>> headers) {
        Function<String, @Nullable String> value =
                name -> RequestFields.value(name, headers.getOrDefault(name, List.of()));
        return new Conditions(
                value.apply("range"),
                value.apply("if-range"),
                value.apply("if-match") != null || value.apply("if-unmodified-since") != null);
    }

    /** Whether there is an If-Range that no covered field can confirm or deny, as for a static file. */
    public boolean isUndecided(UnaryOperator<String> covered) {
        return ifRange != null && version(ifRange, covered).isEmpty();
    }

    private static String version(String ifRange, UnaryOperator<String> covered) {
        return covered.apply(ifRange.endsWith("\"") ? "etag" : "last-modified");
    }

    /** {@code covered} gives a field's covered lines, joined. */
    public void check(String method, int status, UnaryOperator<String> covered) throws Rejection {
        require(
                range != null || (status != 206 && status != 416),
                WRONG_REQUEST,
                "the status is " + status + ", and the request had no Range");
        if (range != null && status == 206) {
            String answered = covered.apply("content-range");
            require(
                    ByteRange.parse(range).stream().allMatch(asked -> asked.isAnsweredBy(answered)),
                    WRONG_REQUEST,
                    "the response is not the Range that the request asked for");
            if (ifRange != null) {
                String version = version(ifRange, covered);
                require(
                        version.isEmpty() || version.equals(ifRange),
                        WRONG_REQUEST,
                        "the response is a range of another version than If-Range names");
            }
        }
        require(
                mayFail || status != 412 || !RequestFields.isRead(method),
                WRONG_REQUEST,
                "the status is 412, and the request had no If-Match or If-Unmodified-Since");
    }
}
