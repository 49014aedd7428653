/* Runs a trial with the instruments that work from outside its process: `perf record`, and perf
 * counters for a process that cannot count on itself. This is the driver's side of
 * common/handshake.h. Main thread only. */
#ifndef GCLAB_BACKENDS_INSTRUMENTED_TRIAL_H
#define GCLAB_BACKENDS_INSTRUMENTED_TRIAL_H

#include "backends/backend.h"

/* As the backend's run_trial(), which is all that it calls if the request needs no such instrument.
 * The trial has crashed if its profile is incomplete. An interrupt leaves no profile. */
TrialRecord *backend_run_instrumented_trial(Backend *backend, const struct trial_config *config,
                                            const struct trial_request *request,
                                            const struct process_setup *setup);

#endif
