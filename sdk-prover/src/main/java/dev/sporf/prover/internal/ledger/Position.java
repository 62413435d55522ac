package dev.sporf.prover.internal.ledger;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The part of a ticket by which a node finds a response's leaf. */
public sealed interface Position {
    Pattern FORM = Pattern.compile("([0-9]{1,15})-([0-9]{1,9})|s([0-9]{1,15})");

    /** For a response whose leaf could not be kept. Batches count from 1, so this one has always expired. */
    Slot DROPPED = new Slot(0, 0);

    /** A leaf of a batch. A batch's number is its epoch's sequence number. */
    record Slot(long batch, int index) implements Position {
        @Override
        public String toString() {
            return batch + "-" + index;
        }
    }

    /** A response whose headers left before its leaf was known. It gets a slot when it ends. */
    record Stream(long number) implements Position {
        @Override
        public String toString() {
            return "s" + number;
        }
    }

    /** Null for text that no node has issued. */
    static @Nullable Position parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        return parts.group(3) != null
                ? new Stream(Long.parseLong(parts.group(3)))
                : new Slot(Long.parseLong(parts.group(1)), Integer.parseInt(parts.group(2)));
    }
}
