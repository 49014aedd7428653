package trial;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** How many iterations a trial warms up and measures, and how long each is. */
final class Schedule {
    /** The part of a heap that is never reclaimed which rounds may fill; buffers waste some. */
    private static final double USABLE_FRACTION = 0.95;
    /** What the harness itself allocates to take its readings and write the response. */
    private static final long HARNESS_BYTES = 8 << 20;
    /** Time for the compilers to finish what a short warm-up has queued. */
    private static final long COMPILER_DELAY_MS = 50;

    private final Mutators mutators;
    private int warmups = Integer.getInteger("gclab.warmups", 0);
    private int iterations = Integer.getInteger("gclab.iterations", 1);
    private final long maxIterations = Long.getLong("gclab.max_iterations", 0);
    private long maxRounds = Long.getLong("gclab.rounds", Mutators.UNLIMITED);
    private long minAllocatedBytes = Long.getLong("gclab.min_allocated_bytes", 0);
    private long timeNs = Long.getLong("gclab.time_ns", Mutators.UNLIMITED);
    private final boolean fixedWork = maxRounds != Mutators.UNLIMITED;
    private final boolean neverReclaims = Boolean.getBoolean("gclab.never_reclaims");
    private final long heapBytes =
            Long.getLong("gclab.heap_bytes", Runtime.getRuntime().maxMemory());
    private final long steadyLimitNs = fixedWork ? 0 : Long.getLong("gclab.steady_limit_ns", 0);
    private final HeapSampler heapSampler = new HeapSampler();
    private String steadyVerdict;

    Schedule(Mutators mutators) {
        this.mutators = mutators;
        // The first sample loads classes, which can invalidate compiled code, so take it now.
        new SteadyState(heapBytes, 0, heapSampler.takeSample(0, 0));
        if (fixedWork) {
            warmups = 0;
            iterations = 1;
            minAllocatedBytes = 0;
            timeNs = Mutators.UNLIMITED;
        }
    }

    boolean isFixedWork() {
        return fixedWork;
    }

    void warmUp() throws ExecutionException, InterruptedException {
        if (!fixedWork && neverReclaims) {
            warmUpWithinOneHeap();
        } else {
            primeCompiler(maxRounds);
            for (int i = 0; i < warmups; i++) {
                mutators.runIteration(maxRounds, timeNs);
            }
        }
        mutators.runOnEachOpenLoop(OpenLoop::restartSchedule);
    }

    List<Iteration> measureIterations() throws ExecutionException, InterruptedException {
        List<Iteration> measured = new ArrayList<>();
        SteadyState steadyState = new SteadyState(heapBytes, steadyLimitNs,
                heapSampler.takeSample(0, 0));
        long startBytes = mutators.getAllocatedBytes();
        long measuredNs = 0;
        long ops = 0;
        long bytes;
        do {
            Iteration iteration = mutators.runIteration(maxRounds, timeNs);
            measured.add(iteration);
            measuredNs += iteration.endNs - iteration.startNs;
            ops += iteration.ops;
            bytes = mutators.getAllocatedBytes() - startBytes;
            // Under a byte per operation is what the harness allocates, not the workload.
            bytes = bytes < ops ? 0 : bytes;
            steadyVerdict = neverReclaims ? SteadyState.REACHED
                    : steadyState.addSample(heapSampler.takeSample(measuredNs, bytes));
        } while (!isMeasurementComplete(measured.size(), bytes));
        return measured;
    }

    /** The record's {@code steady_state}, after the measured iterations. */
    String getSteadyVerdict() {
        return steadyVerdict;
    }

    private boolean isMeasurementComplete(int iterationCount, long allocatedBytes) {
        boolean awaitsSteadyState =
                steadyLimitNs > 0 && steadyVerdict.equals(SteadyState.TOO_SHORT);
        return iterationCount >= iterations && !awaitsSteadyState
                && (allocatedBytes >= minAllocatedBytes || allocatedBytes == 0
                        || maxIterations > 0 && iterationCount >= maxIterations);
    }

    /** Ends an open-loop trial. */
    List<Load> drainBacklog() throws ExecutionException, InterruptedException {
        return mutators.drainBacklog(maxRounds, timeNs);
    }

    private void primeCompiler(long rounds) throws ExecutionException, InterruptedException {
        if (warmups > 0) {
            mutators.runOnEachOpenLoop(loop -> loop.primeCompiler(rounds));
        }
    }

    /**
     * Learns the size of a round from the first, warms up in a quarter of the rounds that still
     * fit, and shares the rest among the measured iterations. Compilation is triggered by counts
     * but takes time, so a sleep after each warm-up lets it finish without using heap.
     */
    private void warmUpWithinOneHeap() throws ExecutionException, InterruptedException {
        long startBytes = mutators.getAllocatedBytes();
        mutators.runRound();
        Thread.sleep(COMPILER_DELAY_MS);
        long roundBytes = Math.max(1, mutators.getAllocatedBytes() - startBytes);

        primeCompiler(Math.max(0, getUsableBytes() / roundBytes / 4));
        long warmupRounds = getUsableBytes() / roundBytes / 4;
        long bursts = Math.min(warmups, warmupRounds);
        for (long i = 0; i < bursts; i++) {
            mutators.runIteration(warmupRounds / bursts, timeNs);
            Thread.sleep(COMPILER_DELAY_MS);
        }

        // If not even one round fits, trying it reports the lack of memory.
        long rounds = Math.max(1, getUsableBytes() / roundBytes);
        iterations = (int) Math.min(iterations, rounds);
        int drains = Arrivals.RATE > 0 ? 1 : 0;
        maxRounds = Math.max(1, rounds / (iterations + drains));
        minAllocatedBytes = 0;
    }

    private static long getUsableBytes() {
        Runtime runtime = Runtime.getRuntime();
        long freeBytes = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
        return (long) (freeBytes * USABLE_FRACTION) - HARNESS_BYTES;
    }
}
