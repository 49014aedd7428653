#include "common/trial_record.h"

#include "common/allocation.h"

#include <stdarg.h>

const char *const TRIAL_STATUS_NAMES[] = {[TRIAL_OK] = "ok",
                                          [TRIAL_OUT_OF_MEMORY] = "out-of-memory",
                                          [TRIAL_TIMEOUT] = "timeout",
                                          [TRIAL_CRASHED] = "crashed",
                                          [TRIAL_UNSUPPORTED] = "unsupported",
                                          NULL};

const char *const PROBE_KIND_NAMES[] = {
    [PROBE_MINHEAP] = "minheap", [PROBE_CAPACITY] = "capacity", [PROBE_STORES] = "stores", NULL};

const char *const ARRIVAL_PROCESS_NAMES[] = {
    [ARRIVALS_EVEN] = "even", [ARRIVALS_POISSON] = "poisson", NULL};

const char *const STEADY_VERDICT_NAMES[] = {
    [STEADY_REACHED] = "reached",         [STEADY_TOO_SHORT] = "too-short",
    [STEADY_SLOW_GROWTH] = "slow-growth", [STEADY_SLOW_ALLOCATION] = "slow-allocation",
    [STEADY_TIME_LIMIT] = "time-limit",   NULL};

struct trial_record *trial_record_new(enum trial_status status, const char *format, ...)
{
    struct trial_record *record = require_memory(calloc(1, sizeof *record));
    record->status = status;
    va_list arguments;
    va_start(arguments, format);
    if (format && vasprintf(&record->message, format, arguments) < 0)
        require_memory(NULL);
    va_end(arguments);
    return record;
}

void trial_record_free(struct trial_record *record)
{
    if (record)
        schema_clear(trial_record_get_schema(), record);
    free(record);
}

const char *trial_record_check_consistency(const struct trial_record *record)
{
    if (record->status == TRIAL_OK && !is_present(record->measurements.ops_per_s))
        return "field `ops_per_s` is missing, though `status` is ok";
    const struct timeline_summary *timeline = &record->timeline;
    size_t slice_count = timeline->paused_us.count;
    if (timeline->used_min.count != slice_count || timeline->used_max.count != slice_count ||
        (timeline->stalled_us.items && timeline->stalled_us.count != slice_count))
        return "field `timeline` has arrays of different lengths";
    return NULL;
}
