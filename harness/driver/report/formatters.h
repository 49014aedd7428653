/* The text that tables and sentences show for a number, or for a statistic of a series. The text is
 * empty if the value was not measured. Main thread only. */
#ifndef GCLAB_REPORT_FORMATTERS_H
#define GCLAB_REPORT_FORMATTERS_H

#include "results/overhead.h"
#include "util/text.h"

/* Each of these four is empty for NAN. */
struct text format_optional_number(double value);
struct text format_optional_bytes(double bytes);
struct text format_percent(double fraction);
struct text format_decimal_percent(double fraction); /* with one decimal place */

/* Stands for a change, or an interval's `high / low`, that satisfies is_ratio_unbounded(). */
#define UNBOUNDED "unbounded"
bool is_ratio_unbounded(double log_ratio);

/* "+5.1%", "12-fold" or UNBOUNDED. */
struct text format_relative_change(double log_ratio);

/* The interval of a positive quantity, without its value: "±2.1%" while it is nearly symmetric,
 * else its bounds as `format_bound` gives them, "5.10 M–9.24 M", or UNBOUNDED. Empty if it has no
 * bounds. */
struct text format_interval(struct interval interval, struct text (*format_bound)(double));

/* "1.46x (1.17–1.82)", "1.46x (unbounded)", or "1.46x" without bounds. Empty without a value. */
struct text format_ratio_interval(struct interval ratio);

/* "1.85x", rounded down, to follow the words "at least". */
struct text format_min_ratio(double ratio);

/* The bound, "≥1.85x"; or the estimate, "~2.00x", if there is no bound. */
struct text format_overhead(struct overhead overhead);

/* "a, b and c" for an array of strings; or "a, b and 5 more" if it has more than `max_count`. */
char *format_enumeration(const GPtrArray *items, unsigned max_count);

/* "g1 (2), zgc (1)": how many items of `series_array` each collector has. */
char *format_collector_counts(const GPtrArray *series_array);

struct text series_format_collector(const struct series *series);
struct text series_format_commit(const struct series *series);
struct text series_format_jvm(const struct series *series);
struct text series_format_fork_count(const struct series *series);
struct text series_format_chosen_flags(const struct series *series);

/* "compact" or "standard". Empty unless the series ran on a JVM that has both header layouts. */
struct text series_format_header_layout(const struct series *series);

/* The same, but empty unless the other layout was measured too. */
struct text series_format_compared_layout(const struct series *series);

/* "4.0 KiB pages". Empty unless another series differs from it only in that. */
struct text series_format_page_size(const struct series *series);

/* The collector, then any flags after `flags_separator`, then any series_format_page_size(). */
char *series_format_name(const struct series *series, const char *flags_separator);

/* The collector, with the flags, build or page size if its comparison group has it more than once.
 */
struct text series_format_label(const struct series *series);

/* Operations per second, or the first fork's status if no fork succeeded. */
struct text series_format_throughput(const struct series *series);

/* The throughput's 95% interval, as format_interval() gives it. */
struct text series_format_throughput_margin(const struct series *series);

/* The throughput divided by that of HotSpot's same collector, with the 95% interval. */
struct text series_format_hotspot_ratio(const struct series *series);

/* The collector's CPU time as a percentage of the measured time. */
struct text series_format_gc_cpu(const struct series *series);

/* Durations are in milliseconds, and counts are per fork. */
struct text series_format_pause_count(const struct series *series);
struct text series_format_mean_pause(const struct series *series);
struct text series_format_max_pause(const struct series *series);
struct text series_format_stall_count(const struct series *series);
struct text series_format_max_stall(const struct series *series);

/* `pauses.total_ms` as a percentage of the measured time. */
struct text series_format_paused_time(const struct series *series);

/* The median of `longest_round_ms` over the forks. */
struct text series_format_longest_round(const struct series *series);

struct text series_format_bytes_per_op(const struct series *series);
struct text series_format_peak_rss(const struct series *series);

/* Every distinct checksum. More than one indicates a bug in the collector. */
struct text series_format_checksums(const struct series *series);

struct text series_format_wall_overhead(const struct series *series);
struct text series_format_cpu_overhead(const struct series *series);

/* Follows a percentile that a fork lists in `latency.insufficient`. */
#define INSUFFICIENT_MARK "?"

/* Milliseconds with their 95% interval, or "overload". */
struct text series_format_latency_p50(const struct series *series);
struct text series_format_latency_p99(const struct series *series);
struct text series_format_latency_p999(const struct series *series);
struct text series_format_max_latency(const struct series *series);

/* `gaps.collector_ms` and `gaps.machine_ms` as percentages of the measured time. */
struct text series_format_collector_gaps(const struct series *series);
struct text series_format_machine_gaps(const struct series *series);

#endif
