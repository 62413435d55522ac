package dev.sporf.cli;

import dev.sporf.attest.internal.log.LogEntry;
import dev.sporf.attest.internal.log.PcrReplay;
import dev.sporf.attest.internal.tpm.Bank;
import dev.sporf.attest.internal.tpm.Quote;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Holds PCR values and a log to the digest in a genuine quote. */
final class QuotedPcrs {
    private final Quote quote;
    private final Bank bank;
    private final TreeMap<Integer, byte[]> verified = new TreeMap<>();

    QuotedPcrs(Quote quote) {
        this.quote = quote;
        this.bank = quote.bank();
    }

    void checkValues(byte[] file) throws Rejected {
        int expected = quote.pcrs().size() * bank.length();
        if (file.length != expected) {
            throw new Rejected("--pcrs has %d bytes, but the raw values of the %d quoted PCRs have %d"
                    .formatted(file.length, quote.pcrs().size(), expected));
        }
        TreeMap<Integer, byte[]> values = new TreeMap<>();
        for (int pcr : quote.pcrs()) {
            int from = values.size() * bank.length();
            values.put(pcr, Arrays.copyOfRange(file, from, from + bank.length()));
        }
        if (!giveDigest(values)) {
            throw new Rejected("the PCR values do not give the quote's digest");
        }
        verified.putAll(values);
    }

    /** Returns how many entries the quote covers. Those for a PCR outside its selection are not among them. */
    int checkLog(List<LogEntry> entries) throws Rejected {
        List<LogEntry> selected = selected(entries);
        Set<Integer> logged = selected.stream().map(LogEntry::pcr).collect(Collectors.toSet());
        Set<Integer> unknown = new TreeSet<>(quote.pcrs());
        unknown.removeAll(logged);
        unknown.removeAll(verified.keySet());
        if (!unknown.isEmpty()) {
            throw new IllegalArgumentException("--log needs --pcrs here: the quote also covers PCRs " + unknown);
        }
        for (boolean sha1Padded : new boolean[] {false, true}) {
            TreeMap<Integer, byte[]> values = new TreeMap<>(verified);
            logged.forEach(pcr -> values.put(pcr, new byte[bank.length()]));
            for (int i = 0; i < selected.size(); i++) {
                LogEntry entry = selected.get(i);
                values.computeIfPresent(
                        entry.pcr(), (pcr, value) -> new PcrReplay(pcr, bank, sha1Padded).extend(value, entry));
                if (giveDigest(values)) {
                    return i + 1;
                }
            }
        }
        throw new Rejected("no prefix of the log replays to the quoted PCRs");
    }

    /** Ties an IMA list to the boot. Returns false if its first quoted entry is another, or the quote says too little to tell. */
    boolean checkBootAggregate(List<LogEntry> entries) throws Rejected {
        LogEntry first = selected(entries).get(0);
        if (!first.path().equals("boot_aggregate") || !first.algorithm().equals(bank.label()) || first.violation()) {
            return false;
        }
        // Kernels before 5.8 hash PCRs 0 to 7, and later ones 0 to 9.
        for (int count : new int[] {8, 10}) {
            Map<Integer, byte[]> boot = verified.headMap(count);
            if (boot.size() < count) {
                return false;
            }
            if (Arrays.equals(bank.digestOf(boot.values()), first.digest())) {
                return true;
            }
        }
        throw new Rejected("the log's boot_aggregate is not the hash of the quoted boot PCRs");
    }

    private List<LogEntry> selected(List<LogEntry> entries) throws Rejected {
        List<LogEntry> selected = entries.stream()
                .filter(entry -> quote.pcrs().contains(entry.pcr()))
                .toList();
        if (selected.isEmpty()) {
            throw new Rejected("the quote selects no PCR that the log extends");
        }
        return selected;
    }

    private boolean giveDigest(SortedMap<Integer, byte[]> values) {
        return Arrays.equals(quote.hash().digestOf(values.values()), quote.pcrDigest());
    }
}
