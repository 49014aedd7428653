package trial;

import java.util.concurrent.locks.LockSupport;

/**
 * Serves one thread's operations as they fall due, and times each from then, by the rules of
 * harness/common/latency.h. The schedule's clock runs only in {@link #runSchedule}.
 */
final class OpenLoop extends Padding {
    /** Enough calls to have C2 compile an operation, and enough time for it to do so. */
    private static final int PRIMING_BURSTS = 100;
    private static final long PRIMING_BURST_OPS = 500;
    private static final long PRIMING_BURST_NS = 2_000_000;
    /** A sleep ends this much early, so that oversleeping is not taken for latency. */
    private static final long WAKE_MARGIN_NS = 2_000_000;

    private final Service service;
    private final Parameters parameters;
    private final boolean sharesCpu;
    private final Histogram latencies = new Histogram();
    private Arrivals arrivals;

    /** The latest reading of the schedule's clock, and the {@link System#nanoTime} of its zero. */
    private long clockNs;
    private long originNs;
    private long longestOpNs;
    private long servedCount;
    /** How many were served since the backlog was last empty. */
    private long backlogStreak;

    OpenLoop(Service service, Parameters parameters) {
        this.service = service;
        this.parameters = parameters;
        sharesCpu = parameters.getThreadCount() > Runtime.getRuntime().availableProcessors();
        restartSchedule();
    }

    /** Starts the schedule again, with no backlog and nothing recorded. */
    void restartSchedule() {
        arrivals = new Arrivals(parameters);
        latencies.clear();
        clockNs = 0;
        servedCount = 0;
        backlogStreak = 0;
    }

    /**
     * Gets the code compiled, which at a low rate would take longer than any warm-up. Each burst
     * starts with a backlog, so that the compiler sees a thread behind, waiting and stopping.
     */
    void primeCompiler(long maxRounds) {
        long burstOps = Math.min(PRIMING_BURST_OPS, convertRoundsToOps(maxRounds) / PRIMING_BURSTS);
        for (int i = 0; i < PRIMING_BURSTS; i++) {
            clockNs = arrivals.getDueNs() + arrivals.getSpanNs(burstOps / 2);
            runSchedule(burstOps, PRIMING_BURST_NS, Mutators.UNLIMITED);
        }
        restartSchedule();
    }

    /** Runs until it reaches either limit. Its rounds are single operations. */
    Iteration runIteration(long maxRounds, long timeNs) {
        long startServedCount = servedCount;
        long startClockNs = clockNs;
        longestOpNs = 0;
        runSchedule(convertRoundsToOps(maxRounds), timeNs, Mutators.UNLIMITED);
        return new Iteration(servedCount - startServedCount, originNs + startClockNs,
                originNs + clockNs, longestOpNs);
    }

    /** The load after the last iteration, with the latencies of all that was due by then. */
    Load drainBacklog(long maxRounds, long timeNs) {
        Load load = new Load(servedCount, backlogStreak, latencies);
        if (!load.isOverload()) {
            runSchedule(convertRoundsToOps(maxRounds), timeNs, clockNs);
        }
        return load;
    }

    /** Not a counted loop, so it polls for safepoints under every collector and JDK. */
    private void runSchedule(long maxOps, long timeNs, long lastDueNs) {
        long startServedCount = servedCount;
        long deadlineNs = clockNs + timeNs;
        originNs = System.nanoTime() - clockNs;
        while (clockNs < deadlineNs && servedCount - startServedCount < maxOps
                && arrivals.getDueNs() <= lastDueNs) {
            serveOrWait(deadlineNs);
        }
    }

    /** A method of its own is compiled by its many calls, and stays so between iterations. */
    private void serveOrWait(long deadlineNs) {
        if (hasBacklog()) {
            serveAndTime();
        } else {
            waitAtMost(Math.min(arrivals.getDueNs(), deadlineNs) - clockNs);
            clockNs = System.nanoTime() - originNs;
        }
        if (!hasBacklog()) {
            backlogStreak = 0;
        }
    }

    private boolean hasBacklog() {
        return arrivals.getDueNs() <= clockNs;
    }

    private void serveAndTime() {
        long startNs = clockNs;
        service.serve();
        clockNs = System.nanoTime() - originNs;
        longestOpNs = Math.max(longestOpNs, clockNs - startNs);
        latencies.add(clockNs - arrivals.getDueNs());
        arrivals.advanceDueTime();
        servedCount++;
        backlogStreak++;
    }

    /** Waits for part of {@code idleNs}, or not at all, like harness/runner/trial/idle_wait.c. */
    private void waitAtMost(long idleNs) {
        if (idleNs > 2 * WAKE_MARGIN_NS) {
            LockSupport.parkNanos(idleNs - WAKE_MARGIN_NS);
        } else if (sharesCpu) {
            Thread.yield();
        }
    }

    private long convertRoundsToOps(long rounds) {
        return rounds == Mutators.UNLIMITED ? rounds : rounds * service.getOpsPerRound();
    }
}
