package trial;

/** The operations that were done between two readings of {@link System#nanoTime}. */
final class Iteration {
    final long ops;
    final long startNs;
    final long endNs;
    final long longestRoundNs;

    Iteration(long ops, long startNs, long endNs, long longestRoundNs) {
        this.ops = ops;
        this.startNs = startNs;
        this.endNs = endNs;
        this.longestRoundNs = longestRoundNs;
    }

    /** The work of two threads, from the earlier start to the later end. */
    Iteration mergeWith(Iteration other) {
        return new Iteration(ops + other.ops, Math.min(startNs, other.startNs),
                Math.max(endNs, other.endNs), Math.max(longestRoundNs, other.longestRoundNs));
    }

    double getSeconds() {
        return (endNs - startNs) / 1e9;
    }
}
