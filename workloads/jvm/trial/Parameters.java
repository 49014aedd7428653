package trial;

/** The workload's parameters, as one mutator sees them. */
public final class Parameters {
    private static final String PREFIX = "gclab.params.";

    private final int thread;
    private final int threads;

    Parameters(int thread, int threads) {
        this.thread = thread;
        this.threads = threads;
    }

    /** A parameter that counts or sizes something, which Java does with 32 bits. */
    public int get(String name) {
        long value = Long.parseLong(System.getProperty(PREFIX + name));
        if (value != (int) value) {
            throw new UnsupportedOperationException(
                    name + "=" + value + ": the Java twin takes at most " + Integer.MAX_VALUE);
        }
        return (int) value;
    }

    int getThreadIndex() {
        return thread;
    }

    int getThreadCount() {
        return threads;
    }

    long getSeed() {
        return Long.getLong(PREFIX + "seed", 1) + thread;
    }
}
