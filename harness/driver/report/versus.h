/* The tables of `gclab reproduce versus-hotspot`. Main thread only. */
#ifndef GCLAB_REPORT_VERSUS_H
#define GCLAB_REPORT_VERSUS_H

#include "results/results.h"

char *versus_format_table(const Results *results);

#endif
