/* The notes below a table, on the series whose longest pauses may be missing. */
#ifndef GCLAB_REPORT_STEADINESS_NOTES_H
#define GCLAB_REPORT_STEADINESS_NOTES_H

#include <glib.h>

/* Appends strings to `notes`: one for each reason why some of `rows`, an array of struct series,
 * are not known to be in steady state, and one for those that have superseded other series. */
void steadiness_notes_add(GPtrArray *notes, const GPtrArray *rows);

#endif
