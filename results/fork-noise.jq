# From the records of a `gclab run` with a fixed number of forks, for each workload and collector:
# the seconds that a fork measured, and each fork's throughput relative to the mean, in units of
# 0.0001 and in the order of the passes.
def mean: add / length;

group_by(.workload)
| map(group_by(.collector)
      | map((map(.ops_per_s) | mean) as $mean
            | {cell: (.[0] | "\(.collector)/\(.workload)"),
               fork_s: (map(.seconds) | mean * 1000 | round / 1000),
               forks: map(.ops_per_s / $mean * 10000 | round)}))
