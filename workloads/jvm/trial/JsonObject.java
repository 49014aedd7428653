package trial;

import java.util.StringJoiner;

/** Writes one line of JSON, for which the JDK has no class. */
final class JsonObject {
    private final StringJoiner members = new StringJoiner(",", "{", "}");

    /** The value is a finite number, a list of such numbers or an object: each prints as JSON. */
    JsonObject put(String name, Object value) {
        members.add(quoteString(name).concat(":").concat(value.toString()));
        return this;
    }

    JsonObject putText(String name, String text) {
        return put(name, quoteString(text));
    }

    @Override
    public String toString() {
        return members.toString();
    }

    private static String quoteString(String text) {
        String escaped = text.replace("\\", "\\\\").replace("\"", "\\\"");
        return "\"".concat(escaped.replaceAll("\\p{Cntrl}", " ")).concat("\"");
    }
}
