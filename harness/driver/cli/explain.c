/* `gclab explain`: a walkthrough of real collections of a small heap. */
#include "backends/explanation.h"
#include "cli/command.h"
#include "cli/measuring.h"
#include "report/walkthrough.h"
#include "util/strings.h"
#include "util/text.h"

static const struct collector *find_collector(const Catalog *catalog, const char *name,
                                              GError **error)
{
    const struct collector *collector = catalog_find_own(catalog, name);
    if (collector)
        return collector;
    g_autoptr(GString) valid_names = g_string_new(NULL);
    for (unsigned i = 0; i < catalog->own_collectors->len; i++)
        text_append_item(valid_names, ", ",
                         ((struct collector *)catalog->own_collectors->pdata[i])->name);
    fail_usage(error, "cannot explain '%s'; choose one of gclab's own collectors: %s", name,
               valid_names->str);
    return NULL;
}

static bool run_explain(const Options *options, GError **error)
{
    g_autoptr(Catalog) catalog = open_catalog(options, error);
    const struct collector *collector =
        catalog ? find_collector(catalog, options->operands[0], error) : NULL;
    struct explanation explanation = {0};
    if (!collector ||
        !explanation_query_runner(collector->runner_path, catalog->machine, &explanation, error))
        return false;
    if (explanation.error)
        return fail_usage(error, "cannot explain %s: %s; try serial", collector->name,
                          explanation.error);
    struct destination destination = options_get_destination(options);
    g_autofree char *title = g_strdup_printf(
        "%s, step by step", get_string_or(collector->description->title, collector->name));
    g_autoptr(Page) page = page_open(&destination, title, error);
    if (!page)
        return false;
    walkthrough_write(page->document, &explanation);
    return page_finish(page, error);
}

const struct command explain_command = {
    .name = "explain",
    .operands = "COLLECTOR",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "walk through real collections of a tiny heap, step by step",
    .details = "Runs a small program on the collector, and draws its heap at each step. Start\n"
               "with serial for minor and full collections, then g1 for mixed ones and zgc for\n"
               "major ones.",
    .example = "gclab explain serial",
    .options = (const char *const[]){"page format", "page", NULL},
    .run = run_explain,
};
