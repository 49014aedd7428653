package trial;

import java.util.SplittableRandom;

/** When one thread's operations are due: the same times as in harness/common/schedule.c. */
final class Arrivals extends Padding {
    /** Operations a second over all threads, or 0 in a closed-loop trial. */
    static final long RATE = Long.getLong("gclab.rate", 0);
    private static final boolean POISSON = Long.getLong("gclab.poisson", 0) != 0;

    private final int thread;
    private final int threads;
    /** SplitMix64. Not the workload's generator, so that no schedule changes the operations. */
    private final SplittableRandom random;
    private long arrivalCount;
    private double dueNs;

    Arrivals(Parameters parameters) {
        thread = parameters.getThreadIndex();
        threads = parameters.getThreadCount();
        random = new SplittableRandom(parameters.getSeed());
        advanceDueTime();
    }

    /** When the oldest operation that has not been served is due. */
    long getDueNs() {
        return (long) dueNs;
    }

    void advanceDueTime() {
        if (POISSON) {
            double uniform = ((random.nextLong() >>> 11) + 1) * 0x1p-53;
            dueNs -= Math.log(uniform) * threads * 1e9 / RATE;
        } else {
            dueNs = (arrivalCount++ * threads + thread + 1) * 1e9 / RATE;
        }
    }

    /** The time in which {@code ops} operations arrive, on average. */
    long getSpanNs(long ops) {
        return (long) (ops * threads * 1e9 / RATE);
    }
}
