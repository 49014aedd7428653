package twins;

import java.util.concurrent.atomic.AtomicReferenceArray;
import trial.Parameters;
import trial.Service;

/** One lock-free map of counters for all threads. An operation adds to one counter. */
public final class SharedMap extends Service {
    private static final int OPS_PER_ROUND = 1000;

    /** Guarded by the class's lock. */
    private static AtomicReferenceArray<Counter> shared;

    private final int chainLength;
    private final int skew;
    private final AtomicReferenceArray<Counter> buckets;
    /** The instance that built the map is the one that adds it to the checksum. */
    private final boolean isBuilder;

    private static final class Counter {
        final long key;
        final long total;
        final Counter rest;

        Counter(long key, long total, Counter rest) {
            this.key = key;
            this.total = total;
            this.rest = rest;
        }

        Counter copyAdding(long target, long amount) {
            if (key == target) {
                return new Counter(key, total + amount, rest);
            }
            Counter newRest = rest.copyAdding(target, amount);
            return new Counter(key, total, newRest);
        }
    }

    public SharedMap(Parameters parameters) {
        super(parameters, OPS_PER_ROUND);
        chainLength = parameters.get("chain");
        skew = parameters.get("skew");
        synchronized (SharedMap.class) {
            isBuilder = shared == null;
            if (isBuilder) {
                shared = newMap(parameters.get("buckets"), chainLength);
            }
            buckets = shared;
        }
    }

    @Override
    protected void serve() {
        int bucket = below(buckets.length()) >> below(skew + 1);
        long key = (long) bucket * chainLength + below(chainLength);
        long amount = next();
        Counter expected;
        do {
            expected = buckets.get(bucket);
        } while (!buckets.compareAndSet(bucket, expected, expected.copyAdding(key, amount)));
    }

    @Override
    protected void finish() {
        if (!isBuilder) {
            return;
        }
        for (int bucket = 0; bucket < buckets.length(); bucket++) {
            for (Counter counter = buckets.get(bucket); counter != null; counter = counter.rest) {
                mix(counter.key + counter.total);
            }
        }
    }

    private static AtomicReferenceArray<Counter> newMap(int bucketCount, int chainLength) {
        AtomicReferenceArray<Counter> map = new AtomicReferenceArray<>(bucketCount);
        for (int bucket = 0; bucket < bucketCount; bucket++) {
            Counter chain = null;
            for (int i = 0; i < chainLength; i++) {
                chain = new Counter((long) bucket * chainLength + i, 0, chain);
            }
            map.set(bucket, chain);
        }
        return map;
    }
}
