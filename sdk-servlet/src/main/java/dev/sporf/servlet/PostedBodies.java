package dev.sporf.servlet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The memory for requests to the endpoints whose bodies are still arriving. An honest body arrives in a moment, so when
 * there is no room the oldest gives way: clients that stall cannot keep others out.
 *
 * <p>One that has given way still takes the container's memory until its refusal is sent, which waits for a thread behind
 * the newcomers. So those have a room of the same size, and newcomers are turned away while it is full. Thread-safe.
 */
final class PostedBodies {
    interface Holder {
        /** The holder has lost its room, and must drop its bytes. */
        void evict();
    }

    private final long limit;
    private final Map<Holder, Integer> oldestFirst = new LinkedHashMap<>();
    private final Map<Holder, Integer> leaving = new HashMap<>();
    private long used;
    private long usedByLeaving;
    private long pinned;

    PostedBodies(long limit) {
        this.limit = limit;
    }

    synchronized boolean takesNewcomers() {
        return usedByLeaving < limit;
    }

    void enter(Holder holder, int bytes) {
        List<Holder> evicted = new ArrayList<>();
        synchronized (this) {
            for (Iterator<Map.Entry<Holder, Integer>> all =
                            oldestFirst.entrySet().iterator();
                    used + pinned + bytes > limit && all.hasNext(); ) {
                Map.Entry<Holder, Integer> oldest = all.next();
                evicted.add(oldest.getKey());
                leaving.put(oldest.getKey(), oldest.getValue());
                usedByLeaving += oldest.getValue();
                used -= oldest.getValue();
                all.remove();
            }
            oldestFirst.put(holder, bytes);
            used += bytes;
        }
        evicted.forEach(Holder::evict);
    }

    /** For a body that is read by a blocked thread, and so cannot give way. Returns false if such bodies fill the room. */
    synchronized boolean pin(int bytes) {
        boolean fits = pinned + bytes <= limit;
        pinned += fits ? bytes : 0;
        return fits;
    }

    synchronized void unpin(int bytes) {
        pinned -= bytes;
    }

    synchronized void leave(Holder holder) {
        Integer bytes = oldestFirst.remove(holder);
        used -= bytes == null ? 0 : bytes;
    }

    /** The container is done with the holder's request. */
    synchronized void gone(Holder holder) {
        leave(holder);
        Integer bytes = leaving.remove(holder);
        usedByLeaving -= bytes == null ? 0 : bytes;
    }
}
