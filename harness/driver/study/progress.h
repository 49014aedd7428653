/* Progress on standard error. A terminal gets one line that is redrawn, with the time left; any
 * other stream gets a line for each step. */
#ifndef GCLAB_STUDY_PROGRESS_H
#define GCLAB_STUDY_PROGRESS_H

#include "util/text.h"

#include <stdbool.h>
#include <stddef.h>

struct progress {
    size_t step_count;   /* planned */
    int64_t deadline_ns; /* when the work ends at the latest, or 0 */
    bool is_open_ended;  /* more steps may be planned once those are done */
    /* If set, such as to "pairs", the steps are too many and too short to list. Only a count of
     * batches is shown then. */
    const char *batch_unit;
    /* Private. */
    size_t finished_step_count, batch_count;
    int64_t start_ns, step_start_ns;
    struct text step_name;
};

void progress_set_remaining_steps(struct progress *progress, size_t step_count);
void progress_begin_batch(struct progress *progress);
void progress_begin_step(struct progress *progress, struct text step_name);
void progress_end_step(struct progress *progress, const char *outcome);

/* Takes a struct progress, and suits a process's `tick`. */
void progress_redraw(void *data);

/* Erases the line on a terminal. */
void progress_clear_line(void);

#endif
