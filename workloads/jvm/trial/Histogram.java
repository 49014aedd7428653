package trial;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Durations in the buckets of harness/common/histogram.h. Adding one allocates nothing. */
final class Histogram extends Padding {
    private static final int STEP_BITS = 6;
    private static final int STEPS = 1 << STEP_BITS;
    private static final int BUCKETS = (Long.SIZE - STEP_BITS) * STEPS;

    private final long[] counts = new long[BUCKETS];
    private final double[] totalsNs = new double[BUCKETS];
    private long maxNs;

    void add(long durationNs) {
        int bucket = getBucketIndex(durationNs);
        counts[bucket]++;
        totalsNs[bucket] += durationNs;
        maxNs = Math.max(maxNs, durationNs);
    }

    void clear() {
        Arrays.fill(counts, 0);
        Arrays.fill(totalsNs, 0);
        maxNs = 0;
    }

    /**
     * Pairs of a duration and a count, which have the same buckets, total and maximum as what was
     * added: the maximum is exact, and the others are at their bucket's mean.
     */
    List<List<Long>> toPairs() {
        List<List<Long>> pairs = new ArrayList<>();
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            long count = counts[bucket];
            double totalNs = totalsNs[bucket];
            if (count > 0 && bucket == getBucketIndex(maxNs)) {
                pairs.add(List.of(maxNs, 1L));
                count--;
                totalNs -= maxNs;
            }
            if (count > 0) {
                pairs.add(List.of(Math.round(totalNs / count), count));
            }
        }
        return pairs;
    }

    private static int getBucketIndex(long durationNs) {
        int shift = Long.SIZE - 1 - STEP_BITS - Long.numberOfLeadingZeros(durationNs | STEPS);
        return shift * STEPS + (int) (durationNs >>> shift);
    }
}
