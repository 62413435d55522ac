package dev.sporf.servlet;

import java.util.concurrent.atomic.AtomicLong;

/** Memory that large bodies share while they are held. Thread-safe. */
final class Budget {
    private final int each;
    private final long total;
    private final AtomicLong used = new AtomicLong();

    Budget(int each, long total) {
        this.each = each;
        this.total = total;
    }

    /** The most that one body may take. */
    int each() {
        return each;
    }

    long used() {
        return used.get();
    }

    boolean take(int bytes) {
        return used.getAndUpdate(now -> now + bytes <= total ? now + bytes : now) + bytes <= total;
    }

    void give(int bytes) {
        used.addAndGet(-bytes);
    }
}
