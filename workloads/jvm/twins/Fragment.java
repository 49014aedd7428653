package twins;

import trial.Parameters;
import trial.Service;

/** Phases of ever larger arrays, each leaving survivors. An operation is 8 KiB of arrays. */
public final class Fragment extends Service {
    private static final int OPS_PER_ROUND = 100;
    private static final int SIZE_CLASS_COUNT = 8;
    private static final int SMALLEST_BYTES = 64;

    private final int phaseOps;
    private final int stride;
    private final byte[][][] survivors = new byte[SIZE_CLASS_COUNT][][];
    /** The arrays that die with the current phase. */
    private byte[][] phaseArrays;
    private long serial;

    public Fragment(Parameters parameters) {
        super(parameters, OPS_PER_ROUND);
        phaseOps = parameters.get("phase");
        stride = parameters.get("stride");
        for (int sizeClass = 0; sizeClass < SIZE_CLASS_COUNT; sizeClass++) {
            int phaseLength = phaseOps * countArraysPerOp(sizeClass);
            survivors[sizeClass] = new byte[(phaseLength - 1) / stride + 1][];
        }
    }

    @Override
    protected void serve() {
        int sizeClass = (int) (serial / phaseOps % SIZE_CLASS_COUNT);
        int first = (int) (serial++ % phaseOps) * countArraysPerOp(sizeClass);
        if (first == 0) {
            // The last phase must be garbage already when its successor's table is allocated.
            phaseArrays = null;
            phaseArrays = new byte[phaseOps * countArraysPerOp(sizeClass)][];
        }
        int end = first + countArraysPerOp(sizeClass);
        for (int i = first; i < end; i++) {
            byte[] array = Bytes.createFilled(SMALLEST_BYTES << sizeClass, next());
            if (i % stride == 0) {
                mixIfPresent(survivors[sizeClass][i / stride]);
                survivors[sizeClass][i / stride] = array;
            } else {
                phaseArrays[i] = array;
            }
        }
        mixIfPresent(phaseArrays[below(end)]);
    }

    private void mixIfPresent(byte[] array) {
        if (array != null) {
            mix(Bytes.computeDigest(array));
        }
    }

    private static int countArraysPerOp(int sizeClass) {
        return 1 << (SIZE_CLASS_COUNT - 1 - sizeClass);
    }
}
