# From the records of `gclab compare --out`, for each timed cell: the seconds that a pair takes, and
# each pair's log ratios in units of 0.0001, in the order of harness/driver/results/metrics.h.
def change(figure; $least):
  if (.[0] | figure) == null or (.[1] | figure) == null then null
  else 10000 * (((.[1] | figure) + $least) / ((.[0] | figure) + $least) | log) | round end;

def cost_change(duration; $unit_s; $negligible_share):
  ($negligible_share * (map(.seconds / .ops) | max)) as $floor
  | change(if duration == null then null else [duration * $unit_s / .ops, $floor] | max end; 0);

map(select(.mode.rounds == null)) | [range(0; length; 2) as $i | .[$i:$i + 2]]
| group_by(.[0] | [.collector, .workload, .rate])
| map({cell: (.[0][0] | "\(.collector)/\(.workload)"),
       pair_s: (map(.[0].pair_s) | add / length * 10000 | round / 10000),
       pairs: map([change(if .rate then null else .ops_per_s end; 0), change(.latency.p99_ms; 1e-6),
                   change(.pauses.weighted_p99_ms; 1e-6), change(.peak_rss_bytes; 1),
                   change(.live_bytes; 1), cost_change(.stalls.total_ms; 1e-3; 0.001),
                   cost_change(.gc_cpu_s; 1; 0.01)])})
