package trial;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads what the steady-state rule needs from the management beans. It is called only between
 * iterations, starts no thread and causes no safepoint.
 */
final class HeapSampler {
    /** As STEADY_CONCURRENT_STEP_COUNT in harness/common/steady_state.h. */
    private static final int CONCURRENT_STEP_COUNT = 64;

    private final List<GarbageCollectorMXBean> collectors =
            ManagementFactory.getGarbageCollectorMXBeans();
    private final List<MemoryPoolMXBean> youngPools = new ArrayList<>();
    /** Null if the collector has no such space. */
    private MemoryPoolMXBean survivorPool;
    private MemoryPoolMXBean concurrentYoungPool;
    private MemoryPoolMXBean oldPool;

    /** Older versions of G1 round the use of each pool to regions, which are no larger. */
    private final long roundingBytes = Math.max(1 << 20, Runtime.getRuntime().maxMemory() / 1024);
    private long oldBytes;
    private long collectedOldBytes;
    private long reclaimedOldBytes;
    private long reclamationCount;

    HeapSampler() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            String name = pool.getName();
            if (name.contains("Old") || name.contains("Tenured")) {
                oldPool = pool;
            } else if (name.contains("Survivor")) {
                survivorPool = pool;
                youngPools.add(pool);
            } else if (name.contains("Eden")) {
                youngPools.add(pool);
            } else if (name.contains("Young")) {
                concurrentYoungPool = pool;
            }
        }
    }

    SteadyState.Sample takeSample(long timeNs, long allocatedBytes) {
        SteadyState.Sample sample = new SteadyState.Sample();
        sample.timeNs = timeNs;
        sample.allocatedBytes = allocatedBytes;
        if (oldPool != null) {
            readOldPool();
        }
        readCollectionCounts(sample);
        sample.promotedBytes = oldBytes + reclaimedOldBytes;
        sample.retainedBytes = oldBytes + readSurvivorBytes();
        for (MemoryPoolMXBean pool : youngPools) {
            sample.youngBytes += pool.getUsage().getCommitted();
        }
        return sample;
    }

    private long readSurvivorBytes() {
        if (concurrentYoungPool == null) {
            return survivorPool == null ? 0 : survivorPool.getUsage().getUsed();
        }
        long usedBytes = readCollectedBytes(concurrentYoungPool);
        return usedBytes - usedBytes % (Runtime.getRuntime().maxMemory() / CONCURRENT_STEP_COUNT);
    }

    /** The pool's use after the latest collection that included it. */
    private static long readCollectedBytes(MemoryPoolMXBean pool) {
        MemoryUsage usage = pool.getCollectionUsage();
        return usage == null ? 0 : usage.getUsed();
    }

    private void readOldPool() {
        long usedBytes = oldPool.getUsage().getUsed();
        long collectedBytes = readCollectedBytes(oldPool);
        boolean hasShrunk = oldBytes - usedBytes > roundingBytes;
        if (hasShrunk) {
            reclaimedOldBytes += oldBytes - usedBytes;
        }
        // G1 sets the collection usage in mixed collections; Shenandoah does in young ones too.
        if (hasShrunk || concurrentYoungPool == null && collectedBytes != collectedOldBytes) {
            reclamationCount++;
        }
        oldBytes = usedBytes;
        collectedOldBytes = collectedBytes;
    }

    /**
     * No bean counts the old cycles of G1 before JDK 20, or of generational Shenandoah. For these,
     * each sample since which old space was reclaimed counts as a cycle.
     */
    private void readCollectionCounts(SteadyState.Sample sample) {
        sample.cycleCount = reclamationCount;
        for (GarbageCollectorMXBean collector : collectors) {
            long count = collector.getCollectionCount();
            switch (collector.getName()) {
                case "Copy":
                case "PS Scavenge":
                case "ParNew":
                case "G1 Young Generation":
                case "ZGC Minor Cycles":
                    sample.youngCount = count;
                    break;
                case "MarkSweepCompact":
                case "PS MarkSweep":
                case "G1 Old Generation":
                    sample.fullCount = count;
                    break;
                case "ConcurrentMarkSweep":
                case "ZGC":
                case "ZGC Cycles":
                case "ZGC Major Cycles":
                    sample.cycleCount = count;
                    break;
                case "G1 Concurrent GC": // counts the pauses Remark and Cleanup
                    sample.cycleCount = count / 2;
                    break;
                case "Shenandoah Cycles":
                    if (oldPool == null) {
                        sample.cycleCount = count;
                    } else {
                        sample.youngCount = count;
                    }
                    break;
                default: // counts the pauses of those cycles
                    break;
            }
        }
    }
}
