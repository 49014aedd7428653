package trial;

/** A workload whose operations are requests, which can also arrive one by one on a schedule. */
public abstract class Service extends Workload {
    private final int opsPerRound;

    protected Service(Parameters parameters, int opsPerRound) {
        super(parameters);
        this.opsPerRound = opsPerRound;
    }

    /** Does one operation. */
    protected abstract void serve();

    @Override
    protected final long round() {
        for (int i = 0; i < opsPerRound; i++) {
            serve();
        }
        return opsPerRound;
    }

    final int getOpsPerRound() {
        return opsPerRound;
    }
}
