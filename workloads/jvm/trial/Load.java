package trial;

/** What one thread of an open-loop trial reports: a struct latency_load, and its latencies. */
final class Load {
    private final long servedCount;
    private final long backlogStreak;
    private final Histogram latencies;

    Load(long servedCount, long backlogStreak, Histogram latencies) {
        this.servedCount = servedCount;
        this.backlogStreak = backlogStreak;
        this.latencies = latencies;
    }

    /** Decides only whether to drain. The record's verdict is latency_is_overload()'s. */
    boolean isOverload() {
        return backlogStreak > servedCount / 2;
    }

    /** As JSON. */
    @Override
    public String toString() {
        return new JsonObject().put("served", servedCount).put("streak", backlogStreak)
                .put("durations", latencies.toPairs()).toString();
    }
}
