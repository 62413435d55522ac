package dev.sporf.attest.internal.check;

import dev.sporf.attest.internal.policy.ApprovedSoftware;
import dev.sporf.attest.internal.policy.FieldRules;
import dev.sporf.attest.internal.policy.PolicyFile;
import dev.sporf.attest.internal.policy.ServerEntry;
import dev.sporf.attest.internal.policy.WebOrigin;
import dev.sporf.attest.internal.wire.Role;
import java.util.List;
import java.util.function.Predicate;

/** A policy with its entries ready for appraisals. The entries compare by identity, so they can key a cache. */
public final class PolicyInForce {
    private final PolicyFile file;
    private final List<ApprovedSoftware> entries;

    public PolicyInForce(PolicyFile file) {
        this.file = file;
        this.entries = file.servers().stream().map(ApprovedSoftware::new).toList();
    }

    public PolicyFile file() {
        return file;
    }

    public List<ApprovedSoftware> timeEntries() {
        return entries(entry -> entry.role() == Role.TIME);
    }

    /** What all the entries for this origin say of a request's fields. */
    public FieldRules fieldRules(WebOrigin origin) {
        List<FieldRules> rules = entries(entry -> entry.serves(origin)).stream()
                .map(approved -> approved.entry().requestFields())
                .toList();
        return new FieldRules(
                rules.stream().flatMap(each -> each.covered().stream()).toList(),
                rules.stream().flatMap(each -> each.rewritten().stream()).toList());
    }

    List<ApprovedSoftware> entries(Predicate<ServerEntry> wanted) {
        return entries.stream()
                .filter(approved -> wanted.test(approved.entry()))
                .toList();
    }
}
