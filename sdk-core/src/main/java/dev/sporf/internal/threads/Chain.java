package dev.sporf.internal.threads;

import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * A queue whose members are their own links. It never allocates, so it keeps its members when memory
 * runs out. Not thread-safe.
 */
public final class Chain<T extends Chain.Link<T>> {
    /** A member of at most one chain. */
    public abstract static class Link<T extends Link<T>> {
        @Nullable
        T before;

        @Nullable
        T after;

        /** Returns the member that was added after this one. */
        public final @Nullable T following() {
            return after;
        }
    }

    private @Nullable T first;
    private @Nullable T last;
    private int size;

    public int size() {
        return size;
    }

    /** Returns the oldest member of a chain that is not empty. */
    public T first() {
        if (first == null) {
            throw new NoSuchElementException();
        }
        return first;
    }

    public void add(T member) {
        member.before = last;
        if (last == null) {
            first = member;
        } else {
            last.after = member;
        }
        last = member;
        size++;
    }

    public void remove(T member) {
        if (member.before == null) {
            first = member.after;
        } else {
            member.before.after = member.after;
        }
        if (member.after == null) {
            last = member.before;
        } else {
            member.after.before = member.before;
        }
        member.before = null;
        member.after = null;
        size--;
    }

    /** Moves the oldest {@code count} members to an empty chain. Moving them all takes constant time. */
    public void moveTo(Chain<T> empty, int count) {
        if (count == size) {
            empty.first = first;
            empty.last = last;
            empty.size = size;
            first = null;
            last = null;
            size = 0;
        }
        while (empty.size < count) {
            T member = first();
            remove(member);
            empty.add(member);
        }
    }
}
