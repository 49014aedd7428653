#include "results/measurement.h"

const struct latency_percentile LATENCY_PERCENTILES[PERCENTILE_COUNT] = {
    [PERCENTILE_50] = {"p50_ms", "p50", 0.5, MEASUREMENT(latency.p50_ms)},
    [PERCENTILE_99] = {"p99_ms", "p99", 0.01, MEASUREMENT(latency.p99_ms)},
    [PERCENTILE_999] = {"p999_ms", "p99.9", 0.001, MEASUREMENT(latency.p999_ms)},
};

static const void *get_member(const struct measurements *measurements, struct measurement_ref ref)
{
    return (const char *)measurements + ref.offset;
}

struct number_map measurement_get_map(const struct measurements *measurements,
                                      struct measurement_ref ref)
{
    return *(const struct number_map *)get_member(measurements, ref);
}

double measurement_get_value(const struct measurements *measurements, struct measurement_ref ref)
{
    const void *member = get_member(measurements, ref);
    if (ref.type == FIELD_INTEGER)
        return get_number(*(const optional_integer *)member);
    if (ref.type == FIELD_REAL)
        return get_number(*(const optional_real *)member);
    if (ref.type == FIELD_BOOLEAN)
        return get_number(*(const optional_boolean *)member);
    double value = number_map_get(measurement_get_map(measurements, ref), ref.entry_name);
    if (!ref.is_per_op)
        return value;
    return get_number(measurements->ops) > 0 ? value / get_number(measurements->ops) : NAN;
}

enum unit measurement_get_unit(struct measurement_ref ref)
{
    size_t size = ref.type == FIELD_NUMBER_MAP ? sizeof(struct number_map) : sizeof(optional_real);
    return schema_find_field(measurements_get_schema(), ref.offset, size, NULL)->unit;
}
