package trial;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;

/**
 * A runner's {@code run} verb for the twins: takes the request from the system properties
 * {@code gclab.*} and prints the response. The driver adds what the collector's log shows, and
 * recognises the JVM's own exit on running out of memory.
 */
public final class Trial {
    private Trial() {
    }

    public static void main(String[] args) throws Exception {
        JsonObject response;
        try {
            response = runTrial();
        } catch (ExecutionException failure) {
            Throwable cause = failure;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            if (!(cause instanceof UnsupportedOperationException)) {
                throw failure;
            }
            response = rejectRequest(cause.getMessage());
        }
        System.out.println(response);
    }

    private static JsonObject rejectRequest(String message) {
        return new JsonObject().putText("status", "unsupported").putText("message", message);
    }

    private static JsonObject runTrial() throws ReflectiveOperationException, ExecutionException,
            InterruptedException, IOException {
        Constructor<? extends Workload> twin = Class.forName(System.getProperty("gclab.twin"))
                .asSubclass(Workload.class).getConstructor(Parameters.class);
        boolean isOpenLoop = Arrivals.RATE > 0;
        if (isOpenLoop && !Service.class.isAssignableFrom(twin.getDeclaringClass())) {
            return rejectRequest("the workload is not made of requests, so it takes no rate");
        }
        if (isOpenLoop && Long.getLong("gclab.rounds") != null) {
            return rejectRequest("a rate needs timed iterations, not a number of rounds");
        }
        // The first reading loads classes, which can invalidate compiled code, so do it now.
        new Usage();
        Handshake handshake = new Handshake();
        Mutators mutators = new Mutators(twin, Integer.getInteger("gclab.threads", 1));
        Schedule schedule = new Schedule(mutators);
        schedule.warmUp();
        handshake.sendAttach();

        long startBytes = mutators.getAllocatedBytes();
        Usage startUsage = new Usage();
        handshake.sendStart();
        List<Iteration> iterations = schedule.measureIterations();
        handshake.sendStop();
        Usage endUsage = new Usage();
        long allocatedBytes = mutators.getAllocatedBytes() - startBytes;
        List<Load> loads = isOpenLoop ? schedule.drainBacklog() : List.of();
        long pageBytes = HeapPages.readPageBytes();
        // What this collection leaves is the live size, which the driver reads from the log.
        System.gc();
        long checksum = mutators.finish();

        JsonObject response = new JsonObject().putText("status", "ok");
        reportThroughput(iterations, response);
        if (schedule.isFixedWork()) {
            response.putText("checksum", String.format("%016x", checksum));
        }
        if (isOpenLoop) {
            response.put("loads", loads);
        }
        response.put("allocated_bytes", allocatedBytes);
        response.putText("steady_state", schedule.getSteadyVerdict());
        endUsage.reportSince(startUsage, response);
        return response.put("machine", new JsonObject().put("page_bytes", pageBytes));
    }

    private static void reportThroughput(List<Iteration> iterations, JsonObject response) {
        long ops = 0;
        double seconds = 0;
        long longestRoundNs = 0;
        List<Double> rates = new ArrayList<>();
        for (Iteration iteration : iterations) {
            ops += iteration.ops;
            seconds += iteration.getSeconds();
            longestRoundNs = Math.max(longestRoundNs, iteration.longestRoundNs);
            rates.add(iteration.ops / iteration.getSeconds());
        }
        response.put("ops", ops).put("seconds", seconds).put("ops_per_s", ops / seconds);
        response.put("iterations", rates).put("longest_round_ms", longestRoundNs / 1e6);
        // System.nanoTime() is also the clock of the log's timenanos decorator.
        response.put("window_ns",
                List.of(iterations.get(0).startNs, iterations.get(iterations.size() - 1).endNs));
    }
}
