package trial;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/**
 * Tells the driver when the trial measures, if the request asks for that: see
 * harness/common/handshake.h. The main thread only.
 */
final class Handshake {
    private static final boolean IS_REQUESTED = Integer.getInteger("gclab.handshake", 0) == 1;

    private final FileInputStream replies = new FileInputStream(FileDescriptor.in);
    private final FileOutputStream messages = new FileOutputStream(FileDescriptor.in);
    /** Built in advance, because loading classes after the warm-up can invalidate compiled code. */
    private final String attachMessage = IS_REQUESTED ? String.join(" ", "attach",
            Long.toString(ProcessHandle.current().pid()), Usage.COLLECTOR_THREAD.pattern()) : "";

    void sendAttach() throws IOException {
        sendMessage(attachMessage);
    }

    void sendStart() throws IOException {
        sendMessage("start");
    }

    void sendStop() throws IOException {
        sendMessage("stop");
    }

    private void sendMessage(String message) throws IOException {
        if (!IS_REQUESTED) {
            return;
        }
        messages.write(message.getBytes(StandardCharsets.US_ASCII));
        if (replies.read() < 0) {
            throw new IOException("the driver did not acknowledge \"" + message + "\"");
        }
    }
}
