package twins;

import trial.Parameters;

/** Sums an array of boxed integers. An operation is one element. */
public final class LoadLoop extends BoxLoop {
    public LoadLoop(Parameters parameters) {
        super(parameters);
        tenureAll();
    }

    @Override
    protected long round() {
        long sum = 0;
        for (Box box : boxes) {
            sum += box.value;
        }
        mix(sum);
        return boxes.length;
    }
}
