package twins;

import java.lang.ref.WeakReference;
import trial.Parameters;
import trial.Service;

/** Weakly held values that are recomputed after a miss. An operation is one look-up. */
public final class WeakCache extends Service {
    private static final int OPS_PER_ROUND = 1000;

    private final int payloadBytes;
    private final Entry[] entries;
    private final Value[] held;
    private long serial;

    private static final class Value {
        final int key;
        final byte[] payload;

        Value(int key, byte[] payload) {
            this.key = key;
            this.payload = payload;
        }
    }

    private static final class Entry extends WeakReference<Value> {
        Entry(Value value) {
            super(value);
        }
    }

    public WeakCache(Parameters parameters) {
        super(parameters, OPS_PER_ROUND);
        payloadBytes = parameters.get("bytes");
        entries = new Entry[parameters.get("keys")];
        held = new Value[parameters.get("held")];
    }

    @Override
    protected void serve() {
        int key = below(below(entries.length) + 1);
        Value value = lookUpValue(key);
        if (value == null) {
            value = computeValue(key);
        }
        mix(value.key + Bytes.computeDigest(value.payload));
        retainValue(value);
    }

    /** Null on a miss. */
    private Value lookUpValue(int key) {
        Entry entry = entries[key];
        return entry == null ? null : entry.get();
    }

    private Value computeValue(int key) {
        byte[] payload = Bytes.createFilled(payloadBytes, key);
        Value value = new Value(key, payload);
        entries[key] = new Entry(value);
        return value;
    }

    private void retainValue(Value value) {
        int slot = (int) (serial++ % held.length);
        Value oldest = held[slot];
        if (oldest != null) {
            mix(lookUpValue(oldest.key) == oldest ? 1 : 0);
        }
        held[slot] = value;
    }
}
