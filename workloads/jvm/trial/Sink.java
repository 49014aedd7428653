package trial;

/** Makes the compiler allocate and initialise an object that nothing else uses. */
public final class Sink {
    private static final int JDK = Runtime.version().feature();
    /** JDK 11 keeps an unused allocation anyway, and 17 has blackholes. Both cost nothing. */
    private static final boolean EMPTY_METHOD_SUFFICES = JDK == 11 || JDK >= 17;

    /** Never set, but volatile, so that compiled code must have the object ready each time. */
    private static volatile boolean isRetaining;
    private static Object retained;

    private Sink() {
    }

    public static void consume(Object object) {
        if (EMPTY_METHOD_SUFFICES) {
            blackhole(object);
        } else if (isRetaining) {
            retained = object;
        }
    }

    /** The driver names this method in -XX:CompileCommand=blackhole. It must stay empty. */
    private static void blackhole(Object object) {
    }
}
