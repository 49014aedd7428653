package trial;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Checks SteadyState against the cases in a file, and prints the number of verdicts checked. */
final class SteadyStateCases {
    private SteadyStateCases() {
    }

    public static void main(String[] args) throws IOException {
        String[] header = null;
        SteadyState state = null;
        int verdictCount = 0;
        for (String line : Files.readAllLines(Path.of(args[0]))) {
            String[] words = line.split(" +");
            if (words[0].equals("case")) {
                header = words;
            } else if (words[0].equals("start")) {
                state = new SteadyState(Long.parseLong(header[2]) * 1024,
                        Long.parseLong(header[3]) * 1_000_000, parseSample(words, header));
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                String verdict = state.addSample(parseSample(words, header));
                if (!verdict.equals(words[0])) {
                    throw new AssertionError(header[1] + ": got " + verdict + " for: " + line);
                }
                verdictCount++;
            }
        }
        System.out.println(verdictCount);
    }

    private static SteadyState.Sample parseSample(String[] words, String[] header) {
        SteadyState.Sample sample = new SteadyState.Sample();
        sample.timeNs = Long.parseLong(words[1]) * 1_000_000;
        sample.allocatedBytes = Long.parseLong(words[2]) * 1024;
        sample.youngCount = Long.parseLong(words[3]);
        sample.cycleCount = Long.parseLong(words[4]);
        sample.fullCount = Long.parseLong(words[5]);
        sample.promotedBytes = Long.parseLong(words[6]) * 1024;
        sample.retainedBytes = Long.parseLong(words[7]) * 1024;
        sample.youngBytes = Long.parseLong(header[4]) * 1024;
        return sample;
    }
}
