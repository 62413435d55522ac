package dev.sporf;

/** What the two queues' builders share. */
final class Settings {
    private Settings() {}

    static int positive(String name, int value) {
        return (int) positive(name, (long) value);
    }

    static long positive(String name, long value) {
        if (value < 1) {
            throw new IllegalArgumentException(name + " must be at least 1, not " + value);
        }
        return value;
    }

    /** A queue's thread is a daemon: a queue that was never closed does not keep the JVM alive. */
    static void startThread(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }
}
