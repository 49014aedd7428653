/* The text of each explanation is fixed, so these tests check that the real heaps agree with it. */
#include "backends/explanation.h"
#include "sandbox.h"
#include "util/text.h"

#include <string.h>
#include <sys/stat.h>

static char *run_explain(const char *collector)
{
    return g_strdup(capture_stdout(text_printf("explain %s", collector).text));
}

/* Asserts that each of `patterns`, which ends with NULL, matches in the snapshot with `title`. */
static void assert_snapshot_matches(const char *output, const char *title,
                                    const char *const *patterns)
{
    assert_contains(output, title);
    g_auto(GStrv) snapshots = g_regex_split_simple(" \\d+\\. [A-Z]", strstr(output, title), 0, 0);
    for (; *patterns; patterns++)
        assert_matches(snapshots[0], *patterns);
}

#define ASSERT_SNAPSHOT(title, ...) \
    assert_snapshot_matches(output, title, (const char *const[]){__VA_ARGS__, NULL})

static void generations_copy_age_tenure_and_compact(void **state G_GNUC_UNUSED)
{
    static const char *const COLLECTORS[] = {"serial", "parallel", "cms"};
    for (size_t i = 0; i < G_N_ELEMENTS(COLLECTORS); i++) {
        g_autofree char *output = run_explain(COLLECTORS[i]);
        ASSERT_SNAPSHOT("New objects go into eden", "eden \\|ABxCDyEF\\.");
        ASSERT_SNAPSHOT("Eden is full", "eden \\|ABxCDyEF:{20}");
        ASSERT_SNAPSHOT("A minor collection copies",
                        "from eden to survivor ., now of age 1: A B C D E F", "Reclaimed: X Y");
        ASSERT_SNAPSHOT("The survivor spaces swap",
                        "from survivor . to survivor ., now of age 2: A B C D E F");
        ASSERT_SNAPSHOT("Old enough", "to old[^:]*: A B C D E F", "Reclaimed: G");
        ASSERT_SNAPSHOT("leaves old garbage", "old \\|[^-]*b", "old \\|[^-]*e");
        ASSERT_SNAPSHOT("A full collection marks", "Marked: A C F H");
        ASSERT_SNAPSHOT("And compacts", "old \\|[ACFH]{4}\\.\\.");
    }
}

static void cms_sweeps_in_place(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = run_explain("cms");
    ASSERT_SNAPSHOT("Marking is complete", "Marked: A C D F");
    ASSERT_SNAPSHOT("The sweep frees", "Reclaimed: B E", "^(?!.*Moved)",
                    "old \\|[^-]*[A-Z]\\.+[A-Z]");
}

static void g1_evacuates_between_region_types(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = run_explain("g1");
    ASSERT_SNAPSHOT("A minor collection evacuates", "\\(eden\\) to region \\d+ \\(survivor\\)",
                    "Reclaimed: X Y Z");
    ASSERT_SNAPSHOT("Survivors become old", "\\(survivor\\) to region \\d+ \\(old\\)");
    ASSERT_SNAPSHOT("Concurrent marking finds", "Marked: A B I Q W");
    ASSERT_SNAPSHOT("A mixed collection", "Pause Young \\(Mixed\\)",
                    "\\(old\\) to region \\d+ \\(old\\)");
    ASSERT_SNAPSHOT("A full collection is", "\\|[ABQW]{4}\\.");
}

static void shenandoah_forwards_and_then_updates(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = run_explain("shenandoah");
    ASSERT_SNAPSHOT("Marking chooses", "\\(collection set\\) \\|>::B");
    ASSERT_SNAPSHOT("Evacuation runs", "hold an old address: A→B B→C D→E");
    ASSERT_SNAPSHOT("All references are", "References: A→B B→C D→E");
    ASSERT_SNAPSHOT("The collection set is free", "regions 0 to 2 \\(free\\)", "Reclaimed: X Y");
}

static void zgc_flips_colors_and_heals_references(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = run_explain("zgc");
    ASSERT_SNAPSHOT("References have colours", "young red, old red: good\\): A→B B→C D→E E→F");
    ASSERT_SNAPSHOT("The good colour flips", "young red, old red: bad\\): A→B B→C D→E E→F");
    ASSERT_SNAPSHOT("Objects move, and",
                    "old address \\(young red, old red: bad\\): A→B B→C D→E E→F");
    ASSERT_SNAPSHOT("A load heals", "young blue, old red: good\\): A→B -", "bad\\): B→C D→E E→F");
    ASSERT_SNAPSHOT("Survivors become old", "to region \\d+ \\(old\\)");
    ASSERT_SNAPSHOT("A major collection takes", "Reclaimed: B C E F");
}

static void epsilon_moves_nothing(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = run_explain("epsilon");
    ASSERT_SNAPSHOT("It asks for a collection", "\\|ABx:Cy:DE\\.", "No named object has moved");
}

static void collector_without_own_heap_is_a_usage_error(void **state G_GNUC_UNUSED)
{
    assert_usage_error("explain jemalloc", "no heap to draw");
    assert_usage_error("explain hotspot:g1", "choose one of gclab's own collectors: epsilon");
}

static void html_page_escapes_the_diagram(void **state G_GNUC_UNUSED)
{
    run_gclab(0, "explain shenandoah -o page.html");
    assert_contains(read_file("page.html"), "|&gt;::B");
}

static void invalid_answer_names_the_field(void **state G_GNUC_UNUSED)
{
    write_file("runner",
               "#!/bin/sh\n"
               "echo '{\"heap_bytes\": 64, \"object_bytes\": 8, \"pictures\": [{\"title\": "
               "\"t\", \"text\": \"t\", \"objects\": {\"A\": {\"address\": \"x\"}}}]}'\n");
    assert_int_equal(chmod("runner", 0700), 0);
    struct explanation explanation = {0};
    g_autoptr(GError) error = NULL;
    assert_false(explanation_query_runner("./runner", NULL, &explanation, &error));
    assert_matches(error->message, "runner explain: an invalid answer: .*address");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(generations_copy_age_tenure_and_compact),
        sandbox_test(cms_sweeps_in_place),
        sandbox_test(g1_evacuates_between_region_types),
        sandbox_test(shenandoah_forwards_and_then_updates),
        sandbox_test(zgc_flips_colors_and_heals_references),
        sandbox_test(epsilon_moves_nothing),
        sandbox_test(collector_without_own_heap_is_a_usage_error),
        sandbox_test(html_page_escapes_the_diagram),
        sandbox_test(invalid_answer_names_the_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
