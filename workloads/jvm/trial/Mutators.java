package trial;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** The mutator threads, each with its own instance of the workload, run in lockstep. */
final class Mutators {
    static final long UNLIMITED = Long.MAX_VALUE;

    private final ThreadMXBean threadBean = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    private final List<Mutator> mutators = new ArrayList<>();

    private interface Task<T> {
        T run(Mutator mutator) throws ReflectiveOperationException;
    }

    private static final class Mutator {
        final ExecutorService executor;
        final Parameters parameters;
        Workload workload;
        /** Null in a closed-loop trial. */
        OpenLoop openLoop;
        long threadId;

        Mutator(int index, int count) {
            executor = Executors.newSingleThreadExecutor(runnable -> {
                Thread thread = new Thread(runnable, "mutator-" + index);
                thread.setDaemon(true);
                return thread;
            });
            parameters = new Parameters(index, count);
        }

        // The successor of getId() needs Java 19.
        @SuppressWarnings("deprecation")
        Workload setUp(Constructor<? extends Workload> twin) throws ReflectiveOperationException {
            threadId = Thread.currentThread().getId();
            workload = twin.newInstance(parameters);
            if (Arrivals.RATE > 0) {
                openLoop = new OpenLoop((Service) workload, parameters);
            }
            return workload;
        }

        Iteration runIteration(long maxRounds, long timeNs) {
            return openLoop == null ? runRounds(maxRounds, timeNs)
                    : openLoop.runIteration(maxRounds, timeNs);
        }

        Iteration runRounds(long maxRounds, long timeNs) {
            long startNs = System.nanoTime();
            long nowNs = startNs;
            long longestRoundNs = 0;
            long ops = 0;
            long rounds = 0;
            do {
                long roundStartNs = nowNs;
                ops += workload.round();
                nowNs = System.nanoTime();
                longestRoundNs = Math.max(longestRoundNs, nowNs - roundStartNs);
            } while (++rounds < maxRounds && nowNs - startNs < timeNs);
            return new Iteration(ops, startNs, nowNs, longestRoundNs);
        }

        long finish() {
            workload.finish();
            return workload.getChecksum();
        }
    }

    /** Starts the threads and sets the workload up on each. */
    Mutators(Constructor<? extends Workload> twin, int count)
            throws ExecutionException, InterruptedException {
        for (int index = 0; index < count; index++) {
            mutators.add(new Mutator(index, count));
        }
        runOnEach(mutator -> mutator.setUp(twin));
    }

    /** Each thread runs until it reaches either limit; closed loop, in whole rounds. */
    Iteration runIteration(long maxRounds, long timeNs)
            throws ExecutionException, InterruptedException {
        return runOnEach(mutator -> mutator.runIteration(maxRounds, timeNs))
                .stream().reduce(Iteration::mergeWith).orElseThrow();
    }

    /** One round on each thread, whatever the rate. */
    void runRound() throws ExecutionException, InterruptedException {
        runOnEach(mutator -> mutator.runRounds(1, UNLIMITED));
    }

    /** Runs the action on each mutator's thread. Does nothing in a closed-loop trial. */
    void runOnEachOpenLoop(Consumer<OpenLoop> action)
            throws ExecutionException, InterruptedException {
        if (Arrivals.RATE > 0) {
            runOnEach(mutator -> {
                action.accept(mutator.openLoop);
                return null;
            });
        }
    }

    /** Ends an open-loop trial. */
    List<Load> drainBacklog(long maxRounds, long timeNs)
            throws ExecutionException, InterruptedException {
        return runOnEach(mutator -> mutator.openLoop.drainBacklog(maxRounds, timeNs));
    }

    /** Returns the trial's checksum. */
    long finish() throws ExecutionException, InterruptedException {
        return runOnEach(Mutator::finish).stream().mapToLong(Long::longValue).sum();
    }

    /** What the mutators have allocated since they started. */
    long getAllocatedBytes() {
        long bytes = 0;
        for (Mutator mutator : mutators) {
            bytes += threadBean.getThreadAllocatedBytes(mutator.threadId);
        }
        return bytes;
    }

    private <T> List<T> runOnEach(Task<T> task) throws ExecutionException, InterruptedException {
        List<Future<T>> futures = new ArrayList<>();
        for (Mutator mutator : mutators) {
            Callable<T> runnable = () -> task.run(mutator);
            futures.add(mutator.executor.submit(runnable));
        }
        List<T> results = new ArrayList<>();
        for (Future<T> future : futures) {
            results.add(future.get());
        }
        return results;
    }
}
