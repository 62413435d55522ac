package dev.sporf.attest.internal.policy;

import java.util.List;

/**
 * What a policy's entry says of a request's fields. Names are in lower case.
 *
 * @param covered those that a client vouches for even if its caller did not set them
 * @param rewritten those that the site's proxies change, for which no client can vouch
 */
public record FieldRules(List<String> covered, List<String> rewritten) {
    public static final FieldRules NONE = new FieldRules(List.of(), List.of());
}
