package dev.sporf.cryptoserver.internal.backend;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import dev.sporf.cryptoserver.internal.backend.Task.Unchecked;
import dev.sporf.internal.threads.Daemons;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Runs operations on the back ends' workers, checks results, and retries what fails.
 *
 * <p>A back end is set aside only on evidence that no client can plant: a wrong result from sound
 * input, a failed trial of the server's own, or a device that does not answer. Otherwise one client's
 * odd numbers could take a back end from all the others. Thread-safe.
 */
public final class Dispatcher implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(Dispatcher.class.getName());

    /**
     * How work is bounded, checked and timed.
     *
     * @param capacity the unanswered operations that one client may have
     * @param checkFraction the share of results that a second back end checks
     * @param patience how long a device may take over an operation, and how long a back end stays aside
     */
    public record Settings(int capacity, double checkFraction, Duration patience) {}

    private final List<Backend> backends;
    private final Settings settings;
    private final Consumer<Boolean> health;
    private final WorkQueue queue;
    private final Quota room;
    private final List<Operation> trials = new ArrayList<>();
    private final Set<Attempt> running = ConcurrentHashMap.newKeySet();
    private final Map<Backend, Long> asideSince = new ConcurrentHashMap<>();

    /** These have given a wrong result, so all their later ones are checked. */
    private final Set<Backend> suspects = ConcurrentHashMap.newKeySet();

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(work -> Daemons.create("watchdog", work));

    /** Starts the workers. {@code health} is told whether any back end is in service. */
    public Dispatcher(List<Backend> backends, Collection<HeldKey> keys, Settings settings, Consumer<Boolean> health) {
        this.backends = List.copyOf(backends);
        this.settings = settings;
        this.health = health;
        queue = new WorkQueue(backends);
        room = new Quota(settings.capacity, "operations in the queue");
        keys.forEach(key -> trials.add(key.trial()));
        BigInteger large = BigInteger.valueOf(3).pow(700);
        trials.add(new Power(BigInteger.TWO, large.shiftRight(1), large));
        for (Backend backend : backends) {
            for (int i = 0; i < backend.workers; i++) {
                Daemons.create(backend + "-" + i, () -> work(backend)).start();
            }
        }
        long tick = settings.patience.toNanos() / 10;
        var unused = timer.scheduleWithFixedDelay(this::watch, tick, tick, TimeUnit.NANOSECONDS);
    }

    /**
     * Returns the results in order, or the first failure. Cancelling the future drops what has not begun.
     *
     * @param places how much of the client's bound the request takes until it is answered
     * @throws StatusRuntimeException if the client has no room, or no back end is of the right kind
     */
    public CompletableFuture<List<byte[]>> submit(String client, int places, List<? extends Operation> operations) {
        if (operations.isEmpty()) {
            return CompletableFuture.completedFuture(List.of());
        }
        if (backends.stream().noneMatch(operations.get(0)::runsOn)) {
            throw Status.FAILED_PRECONDITION
                    .withDescription("this server has no back end for the operation; add one of the type jdk")
                    .asRuntimeException();
        }
        room.take(client, places);
        Job job = new Job(client, operations);
        List<Task> tasks = IntStream.range(0, operations.size())
                .mapToObj(index -> new Task(job, index, Set.of(), null))
                .toList();
        if (!queue.offer(client, tasks)) {
            giveUp(tasks.get(0));
        }
        // Room is given back before the caller hears, so that it may use that room at once.
        CompletableFuture<List<byte[]>> answer = job.answer
                .whenComplete((results, failure) -> {
                    if (failure != null) {
                        queue.drop(job);
                    }
                    room.add(client, -places);
                })
                .copy(); // A stage that has been cancelled would skip its action.
        var unused = answer.whenComplete((results, failure) -> job.answer.cancel(false));
        return answer;
    }

    private void work(Backend backend) {
        try {
            for (Task task = queue.take(backend); task != null; task = queue.take(backend)) {
                Attempt attempt = new Attempt(backend, task);
                running.add(attempt);
                try {
                    perform(backend, task);
                } catch (StatusRuntimeException refusal) {
                    task.job().answer.completeExceptionally(refusal);
                } catch (GeneralSecurityException | RuntimeException | Error e) {
                    failed(backend, task, e.toString());
                } finally {
                    running.remove(attempt);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void perform(Backend backend, Task task) throws GeneralSecurityException {
        Operation operation = task.operation();
        Unchecked unchecked = task.unchecked();
        if (unchecked == null) {
            release(task, new Unchecked(backend, operation.run(backend)));
        } else if (operation.holds(backend, unchecked.result())) {
            task.job().finish(task.index(), unchecked.result());
        } else {
            boolean upheld =
                    !backend.equals(Backend.REFERENCE) && operation.holds(Backend.REFERENCE, unchecked.result());
            wrong(upheld ? backend : unchecked.maker(), task);
        }
    }

    /** Passes a fresh result on to its job, or to a second back end. Where there is no second, Java checks it. */
    private void release(Task task, Unchecked unchecked) throws GeneralSecurityException {
        Operation operation = task.operation();
        boolean chosen = suspects.contains(unchecked.maker())
                || ThreadLocalRandom.current().nextDouble() < settings.checkFraction;
        if (operation.isAlwaysChecked() && !operation.holds(Backend.REFERENCE, unchecked.result())) {
            wrong(unchecked.maker(), task);
        } else if (!chosen) {
            task.job().finish(task.index(), unchecked.result());
        } else if (!queue.offerAgain(task.with(unchecked))) {
            perform(Backend.REFERENCE, task.with(unchecked));
        }
    }

    private void wrong(Backend backend, Task task) {
        if (task.operation().convicts()) {
            suspects.add(backend);
            setAside(backend, "it gave a wrong result");
            retry(task.without(backend));
        } else {
            failed(backend, task, "a wrong result");
        }
    }

    private void failed(Backend backend, Task task, String cause) {
        if (!passesTrial(backend)) {
            setAside(backend, cause);
        } else if (task.operation().convicts()) {
            LOG.log(WARNING, "back end {0} failed at an operation of {1}: {2}", backend, task.job().client, cause);
        }
        retry(task.without(backend));
    }

    private boolean passesTrial(Backend backend) {
        Operation trial =
                trials.stream().filter(each -> each.runsOn(backend)).findFirst().orElse(null);
        try {
            if (trial == null || trial.holds(Backend.REFERENCE, trial.run(backend))) {
                return true;
            }
            suspects.add(backend);
            return false;
        } catch (GeneralSecurityException | RuntimeException | Error e) {
            return false;
        }
    }

    private void retry(Task task) {
        if (!task.job().answer.isDone() && !queue.offerAgain(task)) {
            giveUp(task);
        }
    }

    private void giveUp(Task task) {
        boolean blameKey = !task.operation().convicts()
                && !task.failed().isEmpty()
                && task.failed().stream().noneMatch(asideSince::containsKey);
        Status status = blameKey
                ? Status.INVALID_ARGUMENT.withDescription("the key gives no right result: are its factors prime?")
                : Status.UNAVAILABLE.withDescription("no back end in service can do the operation");
        task.job().answer.completeExceptionally(status.asRuntimeException());
    }

    private void setAside(Backend backend, String cause) {
        List<Task> stranded;
        synchronized (this) {
            if (asideSince.put(backend, System.nanoTime()) == null) {
                LOG.log(WARNING, "back end {0} is set aside: {1}", backend, cause);
            }
            stranded = queue.setAside(backend);
            health.accept(queue.isServing());
        }
        stranded.forEach(task -> retry(task.with(null)));
    }

    private void watch() {
        long overdue = System.nanoTime() - settings.patience.toNanos();
        for (Attempt attempt : running) {
            // Software does not hang. It is slow when clients keep the processors busy, which is no fault.
            if (attempt.start - overdue < 0 && !attempt.backend.isSoftware()) {
                setAside(attempt.backend, "an operation has not returned");
                if (!attempt.replaced) {
                    attempt.replaced = true;
                    retry(attempt.task.without(attempt.backend));
                }
            }
        }
        synchronized (this) {
            asideSince.forEach((backend, since) -> {
                if (since - overdue < 0) {
                    asideSince.remove(backend);
                    queue.reinstate(backend);
                    health.accept(queue.isServing());
                    LOG.log(INFO, "back end {0} is in service again", backend);
                }
            });
        }
    }

    /** Fails what is waiting. Each worker ends after its present operation. */
    @Override
    public void close() {
        timer.shutdownNow();
        queue.close().forEach(this::giveUp);
    }

    /** A task that a worker has in hand. Only the watchdog uses {@code replaced}. */
    private static final class Attempt {
        final Backend backend;
        final Task task;
        final long start = System.nanoTime();
        boolean replaced;

        Attempt(Backend backend, Task task) {
            this.backend = backend;
            this.task = task;
        }
    }
}
