/* Copies of one executable differ in speed by a few percent, for as long as each keeps its physical
 * pages in the kernel's page cache. Forks that shared those pages would all have the same bias. The
 * main thread only, before other threads start. */
#ifndef GCLAB_RUNNER_TRIAL_PRIVATE_CODE_H
#define GCLAB_RUNNER_TRIAL_PRIVATE_CODE_H

/* Copies this executable's read-only segments, if the kernel allows it. */
void copy_code_to_private_pages(void);

#endif
