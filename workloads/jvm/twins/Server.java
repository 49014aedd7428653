package twins;

import trial.Parameters;
import trial.Service;

/** A service with temporary, session and resident objects. An operation is one request. */
public final class Server extends Service {
    private static final int OPS_PER_ROUND = 100;
    private static final int PER_MILLE = 1000;
    /** The nominal cost of an item beyond its payload, the same as in C. */
    private static final int OVERHEAD_BYTES = 32;

    private final int minPayloadBytes;
    private final int rangeBytes;
    private final int objects;
    private final int survive;
    private final int settle;
    private final Item[] residents;
    private final Item[] sessions;

    private static final class Item {
        final byte[] payload;
        Item next;

        Item(byte[] payload) {
            this.payload = payload;
        }
    }

    public Server(Parameters parameters) {
        super(parameters, OPS_PER_ROUND);
        int minBytes = parameters.get("min_bytes");
        int maxBytes = parameters.get("max_bytes");
        minPayloadBytes = Math.min(minBytes, maxBytes);
        rangeBytes = Math.abs(maxBytes - minBytes);
        objects = parameters.get("objects");
        survive = parameters.get("survive");
        settle = parameters.get("settle");

        long liveBytes = (long) parameters.get("live_mib") << 20;
        residents = newTable(liveBytes / (OVERHEAD_BYTES + minPayloadBytes + rangeBytes / 4));
        long sessionPpm = (long) survive * (PER_MILLE - settle);
        sessions =
                newTable(objects * sessionPpm * parameters.get("lifetime") / PER_MILLE / PER_MILLE);
    }

    @Override
    protected void serve() {
        mixPayload(residents[below(residents.length)]);
        Item temporaries = null;
        for (int i = 0; i < objects; i++) {
            Item item = newItem();
            if (below(PER_MILLE) < survive) {
                retainItem(item);
            } else {
                item.next = temporaries;
                temporaries = item;
            }
        }
        for (Item item = temporaries; item != null; item = item.next) {
            mixPayload(item);
        }
    }

    private void retainItem(Item item) {
        Item[] table = below(PER_MILLE) < settle ? residents : sessions;
        int slot = below(table.length);
        mixPayload(table[slot]);
        table[slot] = item;
    }

    private void mixPayload(Item item) {
        mix(Bytes.computeDigest(item.payload));
    }

    private Item[] newTable(long count) {
        Item[] table = new Item[Math.toIntExact(Math.max(count, 1))];
        for (int slot = 0; slot < table.length; slot++) {
            table[slot] = newItem();
        }
        return table;
    }

    private Item newItem() {
        int length = minPayloadBytes + below(below(rangeBytes + 1) + 1);
        byte[] payload = Bytes.createFilled(length, next());
        return new Item(payload);
    }
}
