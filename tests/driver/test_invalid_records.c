/* What the commands do with fields of a wrong type, with impossible values, and with fields that
 * gclab does not know. */
#include "sandbox.h"
#include "util/text.h"

#include <glib/gstdio.h>

#define SWEEP "sweep -c serial -w alloc --heap 32m "

static const struct invalid_field {
    const char *path; /* which the error message must name */
    const char *json; /* members of a record, with ' for " */
} INVALID_FIELDS[] = {
    {"pauses.max_ms", "'pauses': {'max_ms': '900'}"},
    {"pauses.max_ms", "'pauses': {'max_ms': -1}"},
    {"peak_rss_bytes", "'peak_rss_bytes': -5"},
    {"gc_cpu_s", "'gc_cpu_s': -3"},
    {"ops_per_s", "'ops_per_s': 1e308"},
    {"mmu", "'mmu': {'10': 1.5}"},
    {"status", "'status': 'finished'"},
    {"pauses.histogram", "'pauses': {'histogram': '?!'}"},
    {0},
};

/* Writes a sweep's three records to `valid`. */
static void write_valid_file(void)
{
    use_fake_runners("serial");
    run_gclab(0, SWEEP "-f 3 -o valid");
}

/* Copies `valid` to `invalid`, with `field` set in the record at `line_number`. */
static void write_invalid_file(const struct invalid_field *field, size_t line_number)
{
    g_autoptr(json_t) records = json_deep_copy(read_records("valid"));
    json_t *record = json_array_get(records, line_number - 1);
    assert_int_equal(json_object_update_new(record, parse_json("{%s}", field->json)), 0);
    g_autoptr(GString) contents = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(records); i++) {
        g_autofree char *line = json_dumps(json_array_get(records, i), JSON_COMPACT);
        g_string_append_printf(contents, "%s\n", line);
    }
    write_file("invalid", contents->str);
}

/* `arguments` are those of a command that reads the file `invalid`. */
static void assert_invalid_fields_are_rejected(const char *arguments)
{
    write_valid_file();
    for (const struct invalid_field *field = INVALID_FIELDS; field->path; field++) {
        for (size_t line_number = 1; line_number <= 3; line_number += 2) {
            write_invalid_file(field, line_number);
            const char *original_contents = read_file("invalid");
            const Process *process = run_gclab(2, arguments);
            struct text pattern = text_printf("invalid:%zu: .*`\\Q%s\\E", line_number, field->path);
            assert_matches(process->stderr_text, pattern.text);
            assert_string_equal(process->output, "");
            assert_string_equal(read_file("invalid"), original_contents);
        }
    }
    /* The invalid field was the only cause of those failures. */
    write_invalid_file(&(struct invalid_field){.json = ""}, 1);
    run_gclab(0, arguments);
}

static void report_names_the_file_line_and_field(void **state G_GNUC_UNUSED)
{
    assert_invalid_fields_are_rejected("report invalid");
}

static void advise_names_the_file_line_and_field(void **state G_GNUC_UNUSED)
{
    assert_invalid_fields_are_rejected("advise invalid");
}

static void export_names_the_file_line_and_field(void **state G_GNUC_UNUSED)
{
    assert_invalid_fields_are_rejected("export --format csv invalid");
}

static void compare_names_the_file_line_and_field_of_the_base(void **state G_GNUC_UNUSED)
{
    assert_invalid_fields_are_rejected("compare invalid valid");
}

static void compare_names_the_file_line_and_field_of_the_candidate(void **state G_GNUC_UNUSED)
{
    assert_invalid_fields_are_rejected("compare valid invalid");
}

static void a_resumed_sweep_names_the_file_line_and_field(void **state G_GNUC_UNUSED)
{
    assert_invalid_fields_are_rejected(SWEEP "-f 4 -o invalid");
}

static void export_never_overwrites_results_with_an_invalid_first_record(void **state G_GNUC_UNUSED)
{
    write_valid_file();
    for (const struct invalid_field *field = INVALID_FIELDS; field->path; field++) {
        write_invalid_file(field, 1);
        const char *original_contents = read_file("invalid");
        assert_usage_error("export --format csv valid -o invalid", "--out invalid");
        assert_string_equal(read_file("invalid"), original_contents);
    }
}

/* Makes the fake runners add `fields`, which have ' for ", to their answers. */
static void set_fake_fields(const char *fields)
{
    g_autofree char *json = g_strdelimit(g_strdup_printf("{%s}", fields), "'", '"');
    g_setenv("FAKE_FIELDS", json, true);
}

static void an_invalid_answer_gives_a_crashed_record_with_the_field(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    for (const struct invalid_field *field = INVALID_FIELDS; field->path; field++) {
        g_remove("out");
        set_fake_fields(field->json);
        run_gclab(1, "run -w alloc -f 1 -o out");
        assert_string_equal(read_fields("out", "status"), "crashed");
        assert_string_equal(read_fields("out", "ops_per_s"), "absent");
        assert_contains(get_string_field(read_record("out", 0), "message"), field->path);
        run_gclab(0, "export --format csv out");
    }
}

#define UNKNOWN_FIELDS "'energy': {'joules': [1, 2.5, null]}, 'pauses': {'count': 1, 'p90_ms': 3}"

static void assert_unknown_fields_are_kept(const char *path, size_t record_count)
{
    g_autoptr(json_t) expected = parse_json("{" UNKNOWN_FIELDS "}");
    assert_int_equal(json_array_size(read_records(path)), record_count);
    for (size_t i = 0; i < record_count; i++) {
        const json_t *record = read_record(path, i);
        assert_true(json_equal(get_field(record, "energy"), get_field(expected, "energy")));
        assert_field_equal(record, "pauses.count", 1);
        assert_field_equal(record, "pauses.p90_ms", 3);
    }
}

static void unknown_fields_survive_a_slurm_merge(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    set_fake_fields(UNKNOWN_FIELDS);
    /* The sweep has one comparison group, and so one task, which sbatch runs at once. */
    write_script("mocks/sbatch", "for script; do :; done\n"
                                 "SLURM_ARRAY_TASK_ID=1 SLURMD_NODENAME=mock sh \"$script\"\n"
                                 "echo 42");
    write_script("mocks/squeue", "");
    write_script("mocks/scancel", "");
    g_autofree char *mock_directory = g_canonicalize_filename("mocks", NULL);
    g_autofree char *search_path = g_strconcat(mock_directory, ":", g_getenv("PATH"), NULL);
    g_setenv("PATH", search_path, true);
    run_gclab(0, SWEEP "-f 2 -o out --slurm");
    assert_string_equal(read_fields("out", "machine.node"), "mock mock");
    assert_unknown_fields_are_kept("out", 2);
}

static void unknown_fields_survive_compare(void **state G_GNUC_UNUSED)
{
    use_fake_runners("serial");
    set_fake_fields(UNKNOWN_FIELDS);
    run_gclab(2, "compare bin/gclab bin/gclab -c serial -w alloc -f 2 --out out");
    assert_contains(read_fields("out", "side"), "base candidate");
    assert_unknown_fields_are_kept("out", 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(report_names_the_file_line_and_field),
        sandbox_test(advise_names_the_file_line_and_field),
        sandbox_test(export_names_the_file_line_and_field),
        sandbox_test(compare_names_the_file_line_and_field_of_the_base),
        sandbox_test(compare_names_the_file_line_and_field_of_the_candidate),
        sandbox_test(a_resumed_sweep_names_the_file_line_and_field),
        sandbox_test(export_never_overwrites_results_with_an_invalid_first_record),
        sandbox_test(an_invalid_answer_gives_a_crashed_record_with_the_field),
        sandbox_test(unknown_fields_survive_a_slurm_merge),
        sandbox_test(unknown_fields_survive_compare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
