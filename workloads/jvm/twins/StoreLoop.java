package twins;

import trial.Parameters;

/** Copies an array of boxed integers, rotated. An operation is one element. */
public final class StoreLoop extends BoxLoop {
    private final Box[] target;

    public StoreLoop(Parameters parameters) {
        super(parameters);
        target = new Box[boxes.length];
        tenureAll();
    }

    @Override
    protected long round() {
        int shift = below(boxes.length);
        copyElements(boxes, 0, target, shift, boxes.length - shift);
        copyElements(boxes, boxes.length - shift, target, 0, shift);
        mix(target[0].value);
        return boxes.length;
    }

    @Override
    protected void finish() {
        for (Box box : target) {
            mix(box.value);
        }
    }

    /** {@link System#arraycopy} would run one barrier for the whole range. */
    private static void copyElements(Box[] source, int from, Box[] target, int to, int count) {
        for (int i = 0; i < count; i++) {
            target[to + i] = source[from + i];
        }
    }
}
