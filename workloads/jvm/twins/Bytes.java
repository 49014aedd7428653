package twins;

import java.util.Arrays;

/** The byte arrays in which twins keep their data. */
final class Bytes {
    private Bytes() {
    }

    /** An array that repeats the value's low byte. */
    static byte[] createFilled(int length, long value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }

    /** The contribution of a nonempty array to a checksum. */
    static long computeDigest(byte[] bytes) {
        return (long) bytes.length << 8 | Byte.toUnsignedLong(bytes[bytes.length - 1]);
    }
}
