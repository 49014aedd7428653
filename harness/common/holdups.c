#include "common/holdups.h"

#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

/* Whether `earlier` ends before `later` starts, with enough mutator time between them. */
static bool is_separated(struct holdup earlier, struct holdup later)
{
    uint64_t min_gap_ns = MIN(HOLDUP_MAX_GAP_NS, MAX(earlier.last_delay_ns, later.first_delay_ns));
    return earlier.end_ns + min_gap_ns <= later.start_ns;
}

static struct holdup merge_holdups(struct holdup left, struct holdup right)
{
    struct holdup first = left.start_ns <= right.start_ns ? left : right;
    struct holdup last = left.end_ns >= right.end_ns ? left : right;
    return (struct holdup){first.start_ns, last.end_ns, first.first_delay_ns, last.last_delay_ns};
}

void holdups_add_delay(struct holdups *holdups, uint64_t start_ns, uint64_t end_ns)
{
    if (start_ns >= end_ns)
        return;
    struct holdup *recent = holdups->recent;
    if (holdups->recent_count == HOLDUP_HISTORY_COUNT) {
        holdups->recent_count /= 2;
        memcpy(recent, recent + holdups->recent_count, holdups->recent_count * sizeof *recent);
    }
    struct holdup added = {start_ns, end_ns, end_ns - start_ns, end_ns - start_ns};
    size_t tail_index = holdups->recent_count;
    while (tail_index && is_separated(added, recent[tail_index - 1]))
        tail_index--;
    size_t index = tail_index;
    while (index && !is_separated(recent[index - 1], added))
        added = merge_holdups(recent[--index], added);
    size_t tail_count = holdups->recent_count - tail_index;
    memmove(recent + index + 1, recent + tail_index, tail_count * sizeof *recent);
    recent[index] = added;
    holdups->recent_count = index + 1 + tail_count;
    holdups->longest_ns = MAX(holdups->longest_ns, added.end_ns - added.start_ns);
}
