/* One trial: runs a cell on its backend, and completes the record. */
#ifndef GCLAB_STUDY_TRIAL_H
#define GCLAB_STUDY_TRIAL_H

#include "study/cell.h"

/* Any ending of the process gives a record, except an interrupt, which gives NULL. If `conditions`
 * is NULL, whatever disturbed the trial gets a notice; otherwise every condition that was checked
 * is added to that array (machine/conditions.h). */
TrialRecord *trial_run(const struct cell *cell, unsigned fork, const struct process_setup *setup,
                       GArray *conditions);

#endif
