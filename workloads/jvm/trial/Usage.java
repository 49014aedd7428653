package trial;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** A reading of the CPU time and the page faults that the kernel has charged to this process. */
final class Usage {
    /** The kernel's names for the threads that collect. Serial collects on the VM thread. */
    static final Pattern COLLECTOR_THREAD = Pattern.compile(
            "VM Thread|(Par)?GC Thread|CMS |G1 |Shenandoah|[XZ][A-Z][a-z]|RuntimeWorker");
    /** Fields of /proc/self/stat, counted from the one after the command's name. */
    private static final int MINOR_FAULTS = 7;
    private static final int MAJOR_FAULTS = 9;

    /** By thread, because compiler threads come and go. */
    private final Map<Path, Long> cpuNs = new HashMap<>();
    private final Map<Path, Long> collectorCpuNs = new HashMap<>();
    private final long pageFaults;

    Usage() throws IOException {
        try (DirectoryStream<Path> threads = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
            for (Path thread : threads) {
                readThread(thread);
            }
        }
        String stat = Files.readString(Path.of("/proc/self/stat"));
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
        pageFaults = Long.parseLong(fields[MINOR_FAULTS]) + Long.parseLong(fields[MAJOR_FAULTS]);
    }

    /** Adds the costs since an earlier reading. A kernel that keeps no times gives none. */
    void reportSince(Usage earlier, JsonObject response) {
        if (!cpuNs.isEmpty()) {
            response.put("cpu_s", sumElapsedSeconds(earlier.cpuNs, cpuNs));
            response.put("gc_cpu_s", sumElapsedSeconds(earlier.collectorCpuNs, collectorCpuNs));
        }
        response.put("page_faults", pageFaults - earlier.pageFaults);
    }

    private void readThread(Path thread) {
        try {
            long ns = Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ")[0]);
            if (COLLECTOR_THREAD.matcher(Files.readString(thread.resolve("comm"))).lookingAt()) {
                collectorCpuNs.put(thread, ns);
            }
            cpuNs.put(thread, ns);
        } catch (IOException ignored) {
            // The thread has exited since it was listed.
        }
    }

    private static double sumElapsedSeconds(Map<Path, Long> earlier, Map<Path, Long> later) {
        long ns = 0;
        for (Map.Entry<Path, Long> thread : later.entrySet()) {
            ns += thread.getValue() - earlier.getOrDefault(thread.getKey(), 0L);
        }
        return ns / 1e9;
    }
}
