package dev.sporf.it;

final class Heap {
    private Heap() {}

    /** The bytes that are reachable. The serial collector leaves some garbage in place, but for every fourth time. */
    static long used() {
        Runtime runtime = Runtime.getRuntime();
        long least = Long.MAX_VALUE;
        for (int i = 0; i < 4; i++) {
            System.gc();
            least = Math.min(least, runtime.totalMemory() - runtime.freeMemory());
        }
        return least;
    }
}
