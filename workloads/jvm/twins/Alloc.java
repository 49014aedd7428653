package twins;

import trial.Parameters;
import trial.Sink;
import trial.Workload;

/** Allocates small objects that die at once. An operation is one object. */
public final class Alloc extends Workload {
    private static final int OPS_PER_ROUND = 1_000_000;

    private static final class Box {
        final int value;

        Box(int value) {
            this.value = value;
        }
    }

    public Alloc(Parameters parameters) {
        super(parameters);
    }

    @Override
    protected long round() {
        for (int i = 0; i < OPS_PER_ROUND; i++) {
            Sink.consume(new Box(12));
        }
        return OPS_PER_ROUND;
    }
}
