#include "results/reader.h"

#include "common/schema_json.h"
#include "results/duplicates.h"
#include "results/tokenizer.h"
#include "util/diagnostics.h"
#include "util/text.h"

#include <errno.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define RECORD_PREFIX "{\"format\":" G_STRINGIFY(RECORD_FORMAT) ",\"collector\":"

enum { MAX_LINE_BYTES = 16 << 20 };

struct result_reader {
    char *path;
    FILE *stream;
    enum truncation_policy policy;
    size_t line_number;
    bool has_records; /* some line was an object with a `format` */
    char *line;
    const char *next_segment; /* in `line`, if that is read in segments and has more; or NULL */
    Tokenizer tokenizer;
};

ResultReader *result_reader_open(const char *path, enum truncation_policy policy, GError **error)
{
    FILE *stream = fopen(path, "re");
    if (!stream) {
        fail_usage(error, "%s: %s", path, g_strerror(errno));
        return NULL;
    }
    ResultReader *reader = g_new(ResultReader, 1);
    *reader = (ResultReader){g_strdup(path), stream, policy, .line = g_malloc(MAX_LINE_BYTES)};
    return reader;
}

void result_reader_close(ResultReader *reader)
{
    fclose(reader->stream);
    tokenizer_clear(&reader->tokenizer);
    g_free(reader->path);
    g_free(reader->line);
    g_free(reader);
}

size_t result_reader_get_line_number(const ResultReader *reader)
{
    return reader->line_number;
}

static bool has_record_start(const char *text, size_t length)
{
    return memcmp(text, RECORD_PREFIX, MIN(length, strlen(RECORD_PREFIX))) == 0;
}

bool is_truncated_record(const char *text, size_t length)
{
    g_auto(Tokenizer) tokenizer = {0};
    return length > 0 && has_record_start(text, length) &&
           !memmem(text + 1, length - 1, RECORD_PREFIX, strlen(RECORD_PREFIX)) &&
           !tokenizer_parse(&tokenizer, text, length) && tokenizer.is_truncated;
}

static bool fail_damaged_line(const ResultReader *reader, const char *cause, GError **error)
{
    if (!reader->has_records)
        return fail_usage(error, "%s:%zu: not a result file, or a damaged one: %s", reader->path,
                          reader->line_number, cause);
    return fail_usage(error, "%s:%zu: a damaged record: %s; correct or delete that line",
                      reader->path, reader->line_number, cause);
}

static const struct json_token *find_format(const struct json_token *root)
{
    FOR_EACH_CHILD (member, root)
        if (g_strcmp0(member->key, "format") == 0)
            return member;
    return NULL;
}

/* A runner's answer lacks these fields, so the table does not require them. */
static const char *check_identity(const TrialRecord *record)
{
    if (!is_present(record->format))
        return "field `format` is missing";
    if (!record->config.collector || !*record->config.collector)
        return "field `collector` is missing";
    if (!record->config.workload || !*record->config.workload)
        return "field `workload` is missing";
    return NULL;
}

static bool decode_record(ResultReader *reader, TrialRecord *record, GError **error)
{
    const struct json_token *root = reader->tokenizer.tokens.items;
    const struct json_token *format = find_format(root);
    if (!format)
        return fail_damaged_line(reader, "field `format` is missing", error);
    reader->has_records = true;
    /* Before the fields, whose types a newer format may have changed. */
    if (format->type == JSON_INTEGER && format->integer > RECORD_FORMAT)
        return fail_usage(error, "%s:%zu: a record of format %lld, and this gclab knows format %d",
                          reader->path, reader->line_number, format->integer, RECORD_FORMAT);
    struct schema_error schema_error;
    if (!schema_decode_tokens(trial_record_get_schema(), root, record, &schema_error))
        return fail_damaged_line(reader, schema_error.message, error);
    const char *violation = check_identity(record);
    violation = violation ? violation : trial_record_check_consistency(record);
    return !violation || fail_damaged_line(reader, violation, error);
}

static bool create_record(ResultReader *reader, TrialRecord **record, GError **error)
{
    g_autoptr(TrialRecord) decoded = g_new0(TrialRecord, 1);
    *record = decode_record(reader, decoded, error) ? g_steal_pointer(&decoded) : NULL;
    return *record != NULL;
}

static void print_truncation_notice(const ResultReader *reader)
{
    print_notice("%s:%zu: skipping a truncated record", reader->path, reader->line_number);
}

/* Returns whether to read on. */
static bool skip_truncated_line(ResultReader *reader, size_t line_bytes, bool is_last)
{
    print_truncation_notice(reader);
    if (is_last && reader->policy == TRUNCATION_AT_END_ONLY) {
        fseek(reader->stream, -(long)line_bytes, SEEK_CUR);
        reader->line_number--;
    }
    return !is_last;
}

/* Returns the segment's length without what later files added to it: byte-order marks, and records
 * that were truncated within RECORD_PREFIX and so start no segment of their own. */
static size_t trim_segment(const ResultReader *reader, const char *text, size_t length)
{
    const size_t mark_bytes = strlen(BYTE_ORDER_MARK);
    for (;;) {
        if (length >= mark_bytes &&
            memcmp(text + length - mark_bytes, BYTE_ORDER_MARK, mark_bytes) == 0)
            length -= mark_bytes;
        const char *brace = memrchr(text, '{', length);
        size_t suffix_bytes = brace ? (size_t)(text + length - brace) : SIZE_MAX;
        if (suffix_bytes >= strlen(RECORD_PREFIX) || !has_record_start(brace, suffix_bytes))
            return length;
        print_truncation_notice(reader);
        length -= suffix_bytes;
    }
}

/* Concatenating a file that lacks its last newline, as a truncated one does, puts several records
 * on a line. A segment of such a line extends to the next RECORD_PREFIX, which cannot occur in a
 * JSON string. Returns whether to read on, and leaves `record` NULL if it skips the segment. */
static bool parse_segment(ResultReader *reader, TrialRecord **record, GError **error)
{
    const char *text = reader->next_segment;
    const char *next = strstr(text + 1, RECORD_PREFIX);
    reader->next_segment = next;
    size_t length = trim_segment(reader, text, next ? (size_t)(next - text) : strlen(text));
    if (length == 0)
        return true;
    if (tokenizer_parse(&reader->tokenizer, text, length))
        return create_record(reader, record, error);
    if (!is_truncated_record(text, length))
        return fail_damaged_line(reader, reader->tokenizer.error_message, error);
    print_truncation_notice(reader);
    return true;
}

/* Returns whether to read on. It leaves `record` NULL for a line that is skipped. */
static bool parse_line(ResultReader *reader, TrialRecord **record, GError **error)
{
    size_t line_bytes = strlen(reader->line);
    bool is_last = feof(reader->stream);
    if (!is_last && (line_bytes == 0 || reader->line[line_bytes - 1] != '\n'))
        return fail_damaged_line(reader, "it is not text, or is longer than 16 MiB", error);
    /* Concatenated files may each have a mark. */
    char *text = reader->line;
    text =
        g_strstrip(g_str_has_prefix(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text);
    size_t length = strlen(text);
    if (length == 0)
        return true;
    if (tokenizer_parse(&reader->tokenizer, text, length))
        return create_record(reader, record, error);
    if (!is_truncated_record(text, length)) {
        reader->next_segment = text;
        return true;
    }
    if (is_last || reader->policy == TRUNCATION_ANYWHERE)
        return skip_truncated_line(reader, line_bytes, is_last);
    return fail_damaged_line(reader, reader->tokenizer.error_message, error);
}

TrialRecord *result_reader_read_record(ResultReader *reader, GError **error)
{
    TrialRecord *record = NULL;
    clearerr(reader->stream);
    while (!record &&
           (reader->next_segment || fgets(reader->line, MAX_LINE_BYTES, reader->stream))) {
        reader->line_number += !reader->next_segment;
        if (!(reader->next_segment ? parse_segment : parse_line)(reader, &record, error))
            return NULL;
    }
    if (!record && ferror(reader->stream))
        fail_usage(error, "%s: %s", reader->path, g_strerror(errno));
    return record;
}

static bool visit_new_trials(const char *path, DuplicateFilter *filter, record_visitor *visit,
                             void *data, GError **error)
{
    g_autoptr(ResultReader) reader = result_reader_open(path, TRUNCATION_ANYWHERE, error);
    if (!reader)
        return false;
    struct stat status;
    if (fstat(fileno(reader->stream), &status) != 0)
        return fail_usage(error, "%s: %s", path, g_strerror(errno));
    duplicate_filter_begin_file(filter, &status);
    size_t duplicate_count = 0;
    GError *cause = NULL;
    for (;;) {
        g_autoptr(TrialRecord) record = result_reader_read_record(reader, &cause);
        if (record && !duplicate_filter_add(filter, record))
            duplicate_count++;
        else if (!record || !visit(data, record, &cause))
            break;
    }
    if (cause) {
        g_propagate_error(error, cause);
        return false;
    }
    if (duplicate_count)
        print_notice("%s: skipping %zu duplicate record%s; each trial counts once", path,
                     duplicate_count, get_plural_suffix(duplicate_count));
    return reader->has_records ||
           fail_usage(error, "%s: has no records; `gclab run --out` writes some", path);
}

bool result_files_read(const char *const *paths, record_visitor *visit, void *data, GError **error)
{
    g_autoptr(DuplicateFilter) filter = duplicate_filter_new();
    for (; *paths; paths++)
        if (!visit_new_trials(*paths, filter, visit, data, error))
            return false;
    return true;
}

bool is_result_file(const char *path)
{
    g_autoptr(ResultReader) reader = result_reader_open(path, TRUNCATION_ANYWHERE, NULL);
    if (reader)
        trial_record_free(result_reader_read_record(reader, NULL));
    return reader && reader->has_records;
}
