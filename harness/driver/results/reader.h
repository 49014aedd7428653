/* Reads a result file one record at a time, and validates each. It never changes the file. */
#ifndef GCLAB_RESULTS_READER_H
#define GCLAB_RESULTS_READER_H

#include "results/config.h"

typedef struct result_reader ResultReader;

/* A killed process leaves a truncated record, which is skipped with a notice. */
enum truncation_policy {
    TRUNCATION_ANYWHERE,
    /* As a whole line, it is an error before the last line. In the last line it is read again by
     * the next call, since the next writer replaces it. */
    TRUNCATION_AT_END_ONLY,
};

ResultReader *result_reader_open(const char *path, enum truncation_policy policy, GError **error);
void result_reader_close(ResultReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResultReader, result_reader_close)

/* NULL at the end, or with an error that names the file, the line and any invalid field. A later
 * call continues with what was appended since. */
TrialRecord *result_reader_read_record(ResultReader *reader, GError **error);

/* Of the record that was read last. */
size_t result_reader_get_line_number(const ResultReader *reader);

/* May move values out of the record, which is freed afterwards. */
typedef bool record_visitor(void *data, TrialRecord *record, GError **error);

/* Visits each record of the files until `visit` fails. `paths` ends with NULL. A file without any
 * record is an error. A trial that is in the files more than once is visited once, with a notice.
 */
bool result_files_read(const char *const *paths, record_visitor *visit, void *data, GError **error);

/* Whether the file's first line is a record, even one with an invalid field or a newer format. */
bool is_result_file(const char *path);

/* Whether the text is the start of a record, and not all of it, with no other record after it. */
bool is_truncated_record(const char *text, size_t length);

#endif
