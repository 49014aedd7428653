/* Reads records and runners' answers as JSON, as a user's script would. A `path` names a field at
 * any depth, such as "pauses.max_ms". An accessor fails the test if the field is missing or has
 * another type. The test's main thread only. */
#ifndef GCLAB_TEST_JSON_FIELDS_H
#define GCLAB_TEST_JSON_FIELDS_H

#include "results/config.h"

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* The text has ' for ". The caller owns the result. Fails the test on invalid JSON. */
json_t *parse_json(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Likewise, and fails the test if the record is invalid. The text includes the outer braces. */
TrialRecord *parse_record(const char *format, ...) G_GNUC_PRINTF(1, 2);
TrialRecord *decode_record(const json_t *json);

bool has_field(const json_t *object, const char *path);

/* The results are borrowed from `object`. get_field() accepts any type. */
json_t *get_field(const json_t *object, const char *path);
json_t *get_array_field(const json_t *object, const char *path);
const char *get_string_field(const json_t *object, const char *path);

double get_number_field(const json_t *object, const char *path);
json_int_t get_integer_field(const json_t *object, const char *path);
bool get_boolean_field(const json_t *object, const char *path);

/* These fail the test unless `array` is an array. */
const char *get_string_item(const json_t *array, size_t index);
bool has_string_item(const json_t *array, const char *expected);

/* The first object in `array` whose `name` is `name`, or NULL. */
json_t *find_named_item(const json_t *array, const char *name);

/* Joins an array of strings, or if `path` is not NULL, that string field of each item. */
char *join_string_items(const json_t *array, const char *path, const char *separator);

void assert_field_in_range(const json_t *object, const char *path, double min, double max);
void assert_field_equal(const json_t *object, const char *path, double expected);

#endif
