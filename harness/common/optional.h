/* Numbers and booleans that may be absent, which is distinct from zero. Zeroed memory is absent, so
 * a member that an initialiser omits is absent too. Each type has the size of the plain value,
 * since a report may hold millions of them. Any thread. */
#ifndef GCLAB_COMMON_OPTIONAL_H
#define GCLAB_COMMON_OPTIONAL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `encoded` is the value's bits, exclusive-or those of a value that cannot be present: INT64_MIN
 * for an integer or a boolean, and a NAN for a real. */
typedef struct {
    uint64_t encoded;
} optional_integer;

typedef struct {
    uint64_t encoded;
} optional_real;

typedef struct {
    uint64_t encoded;
} optional_boolean;

#define OPTIONAL_INTEGER_MASK (UINT64_C(1) << 63)
#define OPTIONAL_REAL_MASK UINT64_C(0x7ff8000000000000)

#define ABSENT_INTEGER ((optional_integer){0})

/* The initialiser of an optional_integer in a static table. */
// clang-format off
#define INTEGER_CONSTANT(value) {(uint64_t)(value) ^ OPTIONAL_INTEGER_MASK}
// clang-format on

/* For any of the three types. */
#define is_present(optional) ((optional).encoded != 0)

static inline optional_integer make_integer(int64_t value)
{
    return (optional_integer)INTEGER_CONSTANT(value);
}

/* Absent if `value` is NAN or infinite. */
static inline optional_real make_real(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (optional_real){isfinite(value) ? bits ^ OPTIONAL_REAL_MASK : 0};
}

static inline optional_boolean make_boolean(bool value)
{
    return (optional_boolean)INTEGER_CONSTANT(value);
}

static inline int64_t get_integer_or(optional_integer optional, int64_t fallback)
{
    return is_present(optional) ? (int64_t)(optional.encoded ^ OPTIONAL_INTEGER_MASK) : fallback;
}

/* Aborts if the value is absent. Use it only where the program has made sure that it is present. */
static inline int64_t get_integer(optional_integer optional)
{
    if (!is_present(optional)) {
        fputs("gclab: internal error: get_integer() of an absent value\n", stderr);
        abort();
    }
    return get_integer_or(optional, 0);
}

/* False if absent. */
static inline bool is_true(optional_boolean optional)
{
    return optional.encoded == make_boolean(true).encoded;
}

static inline double convert_integer_to_number(optional_integer optional)
{
    return is_present(optional) ? (double)get_integer(optional) : NAN;
}

static inline double convert_real_to_number(optional_real optional)
{
    uint64_t bits = optional.encoded ^ OPTIONAL_REAL_MASK;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double convert_boolean_to_number(optional_boolean optional)
{
    return is_present(optional) ? (double)is_true(optional) : NAN;
}

/* Any of the three types as a double. NAN if absent, so that whatever is computed from it is NAN.
 */
// clang-format off
#define get_number(optional)                          \
    _Generic((optional),                              \
        optional_integer: convert_integer_to_number,  \
        optional_real: convert_real_to_number,        \
        optional_boolean: convert_boolean_to_number)(optional)
// clang-format on

#endif
