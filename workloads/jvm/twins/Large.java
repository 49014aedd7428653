package twins;

import trial.Parameters;
import trial.Workload;

/** Bursts of humongous arrays, one of each retained. An operation is one array. */
public final class Large extends Workload {
    private final int maxBytes;
    private final int burstLength;
    private final byte[][] retained;

    public Large(Parameters parameters) {
        super(parameters);
        maxBytes = parameters.get("kib") * 1024;
        burstLength = parameters.get("burst");
        retained = newArrays(parameters.get("retained"));
    }

    @Override
    protected long round() {
        byte[][] burst = newArrays(burstLength);
        int slot = below(retained.length);
        byte[] evicted = retained[slot];
        retained[slot] = burst[0];
        burst[0] = evicted;
        for (byte[] array : burst) {
            mix(Bytes.computeDigest(array) + Byte.toUnsignedLong(array[0])
                    + Byte.toUnsignedLong(array[below(array.length)]));
        }
        return burstLength;
    }

    private byte[][] newArrays(int count) {
        byte[][] arrays = new byte[count][];
        for (int i = 0; i < count; i++) {
            byte[] array = new byte[maxBytes - below(maxBytes / 2)];
            array[0] = (byte) next();
            array[array.length - 1] = (byte) next();
            arrays[i] = array;
        }
        return arrays;
    }
}
