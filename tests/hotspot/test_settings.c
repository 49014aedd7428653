/* Resolving flags with a real JVM. */
#include "common/schema_json.h"
#include "support.h"

/* Returns the resolution as JSON. */
static json_t *resolve_flags(const char *flags)
{
    g_autoptr(json_t) json = parse_json("{'heap_bytes': %d, 'flags': [%s]}", 64 << 20, flags);
    struct trial_request request = decode_request(json);
    g_autoptr(Backend) backend = create_backend("serial");
    struct flag_resolution resolution = {0};
    assert_true(backend->ops->resolve_flags(backend, &request, NULL, &resolution, NULL));
    return schema_encode(flag_resolution_get_schema(), &resolution);
}

static void assert_flags_rejected(const char *flags, const char *cause)
{
    g_autoptr(json_t) resolution = resolve_flags(flags);
    assert_int_equal(json_object_size(resolution), 1);
    assert_contains(get_string_field(resolution, "error"), cause);
}

static void the_heap_and_the_collector_are_filled_in(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) resolution = resolve_flags("'-XX:NewRatio=3'");
    assert_fields_equal(resolution,
                        "{'heap_bytes': 67108864, 'ignored': [], 'warnings': [], 'flags': ["
                        "'-XX:-DoEscapeAnalysis', '-XX:NewRatio=3', '-Xms64m', '-Xmx64m',"
                        "'-XX:+UseSerialGC']}");
}

static void size_flags_accept_every_size_syntax(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) resolution = resolve_flags("'-Xmx32MiB', '-Xmn8MB'");
    assert_fields_equal(resolution, "{'heap_bytes': 33554432}");
    assert_true(has_string_item(get_field(resolution, "flags"), "-Xms32m"));
    assert_true(has_string_item(get_field(resolution, "flags"), "-Xmn8m"));
}

static void unknown_flags_are_listed_as_ignored(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) resolution =
        resolve_flags("'-XX:+NoSuch', '-Xss1m', '-Xnosuch', '-jar', '@file'");
    assert_fields_equal(resolution, "{'ignored': ['-XX:+NoSuch', '-Xnosuch', '-jar', '@file']}");
}

static void invalid_values_are_rejected_with_the_cause(G_GNUC_UNUSED void **state)
{
    assert_flags_rejected("'-Xmn12q'", "-Xmn12q");
    assert_flags_rejected("'-XX:NewRatio=many'", "NewRatio=many");
    assert_flags_rejected("'-XX:MaxTenuringThreshold=99'", "MaxTenuringThreshold");
    assert_flags_rejected("'-Xms128m'", "-Xms is above the heap limit");
    assert_flags_rejected("'-XX:+UseG1GC'", "Multiple garbage collectors");
}

static void jvm_warnings_are_reported(G_GNUC_UNUSED void **state)
{
    g_autoptr(json_t) resolution = resolve_flags("'-Xmn128m'");
    assert_contains(get_string_item(get_field(resolution, "warnings"), 0), "NewSize");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_heap_and_the_collector_are_filled_in),
        cmocka_unit_test(size_flags_accept_every_size_syntax),
        cmocka_unit_test(unknown_flags_are_listed_as_ignored),
        cmocka_unit_test(invalid_values_are_rejected_with_the_cause),
        cmocka_unit_test(jvm_warnings_are_reported),
    };
    return cmocka_run_group_tests(tests, open_installed_jvm, close_installed_jvm);
}
