/* Says how precise a study has become, and what more time would buy. */
#ifndef GCLAB_STUDY_OUTLOOK_H
#define GCLAB_STUDY_OUTLOOK_H

#include "study/fork_planner.h"

/* Appends a paragraph, unless the goal has no precision or no cell has an interval. */
void outlook_append(GString *out, ForkPlanner *planner);

#endif
