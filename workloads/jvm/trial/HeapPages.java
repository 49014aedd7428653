package trial;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** Reads from the kernel the actual page size of the Java heap. */
final class HeapPages {
    private static final Path HUGE_PAGE_SIZE =
            Path.of("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");
    private static final Pattern SPACES = Pattern.compile(" +");
    /** The fields of a mapping's first line that precede its path, if it has one. */
    private static final int FIELDS_BEFORE_PATH = 5;

    private static final class Mapping {
        long residentKib;
        long transparentHugeKib;
        long pageKib;
    }

    private HeapPages() {
    }

    /** The heap is taken to be the candidate with the most resident memory. */
    static long readPageBytes() throws IOException {
        Mapping heap =
                Collections.max(readCandidates(), Comparator.comparingLong(m -> m.residentKib));
        if (heap.transparentHugeKib * 2 > heap.residentKib) {
            return Long.parseLong(Files.readAllLines(HUGE_PAGE_SIZE).get(0));
        }
        return heap.pageKib * 1024;
    }

    /** Anonymous memory, reserved huge pages, and the memory file in which ZGC keeps its heap. */
    private static List<Mapping> readCandidates() throws IOException {
        List<Mapping> candidates = new ArrayList<>();
        Path smaps = Path.of("/proc/self/smaps");
        try (BufferedReader reader = Files.newBufferedReader(smaps, StandardCharsets.ISO_8859_1)) {
            Mapping mapping = null;
            for (String line = reader.readLine(); line != null; line = reader.readLine()) {
                if (Character.isUpperCase(line.charAt(0))) {
                    readField(line, mapping);
                    continue;
                }
                mapping = new Mapping();
                if (SPACES.split(line).length == FIELDS_BEFORE_PATH
                        || line.contains("anon_hugepage") || line.contains("java_heap")) {
                    candidates.add(mapping);
                }
            }
        }
        return candidates;
    }

    private static void readField(String line, Mapping mapping) {
        switch (line.substring(0, line.indexOf(':'))) {
            case "Rss":
            case "Private_Hugetlb":
            case "Shared_Hugetlb":
                mapping.residentKib += parseKib(line);
                break;
            case "AnonHugePages":
            case "ShmemPmdMapped":
                mapping.transparentHugeKib += parseKib(line);
                break;
            case "KernelPageSize":
                mapping.pageKib = parseKib(line);
                break;
            default:
                break;
        }
    }

    private static long parseKib(String line) {
        return Long.parseLong(SPACES.split(line)[1]);
    }
}
