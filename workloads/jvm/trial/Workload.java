package trial;

/**
 * One mutator's instance of a workload. A twin extends this class in the package {@code twins},
 * under the workload's name in camel case, and its public constructor is the set-up.
 *
 * <p>Every instance is set up before the first round starts, and none finishes before the last
 * round has ended. A process runs one trial, so threads can share a structure in a static field.
 */
public abstract class Workload extends Padding {
    private long state;
    private long checksum;

    protected Workload(Parameters parameters) {
        state = parameters.getSeed();
    }

    /** Does the unit of fixed work, and returns how many operations that was. */
    protected abstract long round();

    /** Adds whatever outlived the rounds to the checksum. Not timed. */
    protected void finish() {
    }

    /** The next 31 random bits. */
    protected final long next() {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return state >>> 33;
    }

    protected final int below(int bound) {
        return (int) ((next() * bound) >>> 31);
    }

    protected final void mix(long value) {
        checksum = checksum * 31 + value;
    }

    final long getChecksum() {
        return checksum;
    }
}
