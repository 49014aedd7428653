package twins;

import trial.Parameters;
import trial.Workload;

/** An array of boxed integers, for the loops that measure a barrier and nothing else. */
abstract class BoxLoop extends Workload {
    final Box[] boxes;

    /** Unlike {@link Integer}, never shared between elements. */
    static final class Box {
        final int value;

        Box(int value) {
            this.value = value;
        }
    }

    BoxLoop(Parameters parameters) {
        super(parameters);
        boxes = new Box[parameters.get("length")];
        for (int i = 0; i < boxes.length; i++) {
            boxes[i] = new Box((int) next());
        }
    }

    /** Ends a set-up. Barriers treat young objects differently, and the rounds never collect. */
    static void tenureAll() {
        System.gc();
    }
}
