import java.util.ArrayList;
import java.util.List;

/** Produces GC logs for tests. It allocates a known amount, and leaks if args[0] is "leak". */
final class Service {
    private static final int BLOCK_BYTES = 1008;
    private static final int BLOCK_COUNT = 600_000;
    private static final int WINDOW_LENGTH = 12_000;
    private static final int LEAK_INTERVAL = 20;

    private Service() {
    }

    public static void main(String[] args) {
        boolean isLeaking = args[0].equals("leak");
        byte[][] window = new byte[WINDOW_LENGTH][];
        List<byte[]> leaked = new ArrayList<>();
        for (int i = 0; i < BLOCK_COUNT; i++) {
            window[i % WINDOW_LENGTH] = new byte[BLOCK_BYTES];
            if (isLeaking && i % LEAK_INTERVAL == 0) {
                leaked.add(window[i % WINDOW_LENGTH]);
            }
        }
        System.out.println(leaked.size() + window[0].length);
    }
}
