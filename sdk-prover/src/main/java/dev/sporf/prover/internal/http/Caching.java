package dev.sporf.prover.internal.http;

import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tells the responses that are the same for every client, whose proofs therefore answer no one request. */
public final class Caching {
    private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"");

    private Caching() {}

    public static boolean isPublic(@Nullable String cacheControl, @Nullable String vary) {
        // Most responses that have the field fail the first test, which is far the quickest.
        return cacheControl != null
                && cacheControl.toLowerCase(Locale.ROOT).contains("public")
                && members(cacheControl).anyMatch("public"::equalsIgnoreCase)
                && members(cacheControl).noneMatch(rule -> rule.equalsIgnoreCase("private"))
                && (vary == null || members(vary).allMatch("accept-encoding"::equalsIgnoreCase));
    }

    private static Stream<String> members(String list) {
        String unquoted = list.indexOf('"') < 0 ? list : QUOTED.matcher(list).replaceAll("");
        return Arrays.stream(unquoted.split(",")).map(String::strip).filter(member -> !member.isEmpty());
    }
}
