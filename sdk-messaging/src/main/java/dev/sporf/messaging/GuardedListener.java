package dev.sporf.messaging;

import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicLong;

/** Counts an inbox's answers, and keeps a listener that throws from costing other messages theirs. */
final class GuardedListener implements InboxListener {
    private static final System.Logger LOG = System.getLogger(Inbox.class.getName());

    final AtomicLong delivered = new AtomicLong();
    final AtomicLong rejected = new AtomicLong();
    final AtomicLong gaps = new AtomicLong();
    private final InboxListener listener;

    GuardedListener(InboxListener listener) {
        this.listener = listener;
    }

    @Override
    public void delivered(Delivery delivery) {
        call(delivered, () -> listener.delivered(delivery));
    }

    @Override
    public void gap(StreamId stream, long first, long last) {
        call(gaps, () -> listener.gap(stream, first, last));
    }

    @Override
    public void late(Delivery delivery) {
        call(delivered, () -> listener.late(delivery));
    }

    @Override
    public void rejected(Rejection rejection) {
        call(rejected, () -> listener.rejected(rejection));
    }

    private static void call(AtomicLong count, Runnable callback) {
        count.incrementAndGet();
        try {
            callback.run();
        } catch (Throwable e) {
            LOG.log(Level.WARNING, "an InboxListener threw", e);
        }
    }
}
