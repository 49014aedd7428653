package trial;

/**
 * The steady-state rule. It has the methods of harness/common/steady_state.c, which gives the
 * reasons; both are tested with tests/steady-state-cases.txt.
 */
final class SteadyState {
    static final String REACHED = "reached";
    static final String TOO_SHORT = "too-short";

    private static final int CYCLE_COUNT = 2;
    private static final int TENURING_COUNT = 16;
    private static final int RUNTIME_BYTES = 4 << 20;
    private static final int HEAP_DIVISOR = 256;
    private static final int MIN_YOUNG_COUNT = 3;
    private static final int MIN_GROWING_WINDOW_COUNT = 2;
    private static final double NEGLIGIBLE_BYTES = 16384;
    private static final double NEGLIGIBLE_FRACTION = 1e-4;

    private final long heapBytes;
    private final long limitNs;
    private final Sample start;
    private Sample windowStart;
    private boolean isGrowthNegligible;
    private double growthBytesPerNs;
    private int growingWindowCount;

    /** Running totals. The counts include the warm-up. */
    static final class Sample {
        long timeNs;
        long allocatedBytes;
        long youngCount;
        long cycleCount;
        long fullCount;
        long promotedBytes;
        long retainedBytes;
        long youngBytes;
    }

    SteadyState(long heapBytes, long limitNs, Sample start) {
        this.heapBytes = heapBytes;
        this.limitNs = limitNs;
        this.start = start;
        windowStart = start;
    }

    /** Returns the record's {@code steady_state} for a trial that ends with this sample. */
    String addSample(Sample sample) {
        updateWindow(sample);
        if (isSteady(sample)) {
            return REACHED;
        }
        return limitNs > 0 ? predictVerdict(sample) : TOO_SHORT;
    }

    private boolean hasTurnedOver(Sample sample, double scale) {
        return scale * (sample.youngCount - start.youngCount) >= MIN_YOUNG_COUNT
                || scale * (sample.allocatedBytes - start.allocatedBytes) >= heapBytes;
    }

    private boolean mayPromoteInBursts(Sample sample) {
        return sample.promotedBytes - start.promotedBytes
                > RUNTIME_BYTES + heapBytes / HEAP_DIVISOR;
    }

    private void updateWindow(Sample sample) {
        Sample first = windowStart;
        if (first.youngCount == 0) {
            windowStart = sample;
            return;
        }
        long youngCount = sample.youngCount - first.youngCount;
        if (!hasTurnedOver(sample, 1) || 2 * youngCount <= first.youngCount - start.youngCount) {
            return;
        }
        double negligibleBytes = NEGLIGIBLE_BYTES
                + NEGLIGIBLE_FRACTION * (sample.allocatedBytes - first.allocatedBytes);
        double promotedBytes = sample.promotedBytes - first.promotedBytes;
        double retainedBytes = sample.retainedBytes - first.retainedBytes;
        boolean isNegligible = Math.max(promotedBytes, retainedBytes) <= negligibleBytes;
        if (isNegligible && youngCount < TENURING_COUNT && mayPromoteInBursts(sample)) {
            return;
        }
        isGrowthNegligible = isNegligible;
        boolean isGrowing = Math.min(promotedBytes, retainedBytes) > negligibleBytes;
        growingWindowCount = isGrowing ? growingWindowCount + 1 : 0;
        growthBytesPerNs = Math.max(promotedBytes, retainedBytes) / (sample.timeNs - first.timeNs);
        windowStart = sample;
    }

    private boolean isSteady(Sample sample) {
        return sample.allocatedBytes == start.allocatedBytes
                || sample.fullCount > start.fullCount
                || sample.cycleCount - start.cycleCount >= CYCLE_COUNT
                || (sample.youngCount == start.youngCount ? hasTurnedOver(sample, 1)
                        : isGrowthNegligible);
    }

    private String predictVerdict(Sample sample) {
        double elapsedNs = sample.timeNs - start.timeNs;
        if (elapsedNs >= limitNs) {
            return "time-limit";
        }
        double scale = limitNs / elapsedNs;
        double finalBytes = scale * (sample.allocatedBytes - start.allocatedBytes);
        if (!hasTurnedOver(sample, scale)
                && (sample.youngBytes == 0 || finalBytes < MIN_YOUNG_COUNT * sample.youngBytes)) {
            return "slow-allocation";
        }
        double freeBytes = heapBytes - sample.youngBytes - sample.retainedBytes;
        if (growingWindowCount >= MIN_GROWING_WINDOW_COUNT
                && growthBytesPerNs * (limitNs - elapsedNs) < freeBytes) {
            return "slow-growth";
        }
        return TOO_SHORT;
    }
}
