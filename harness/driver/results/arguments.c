#include "results/arguments.h"

#include "util/clock.h"
#include "util/strings.h"
#include "util/text.h"

#include <gclab/size.h>
#include <inttypes.h>

static void add_integer_option(GStrvBuilder *arguments, const char *option, optional_integer value)
{
    if (is_present(value))
        g_strv_builder_add_many(arguments, option, text_printf("%" PRId64, get_integer(value)).text,
                                NULL);
}

void arguments_add_mode(GStrvBuilder *arguments, const struct trial_mode *mode)
{
    add_integer_option(arguments, "--rounds", mode->rounds);
    add_integer_option(arguments, "--warmups", mode->warmups);
    add_integer_option(arguments, "--iterations", mode->iterations);
    if (is_present(mode->time_ns))
        g_strv_builder_add_many(arguments, "--time",
                                text_printf("%.15gms", get_number(mode->time_ns) / NS_PER_MS).text,
                                NULL);
    bool has_fixed_length =
        is_present(mode->time_ns) && !is_true(mode->until_steady) && !is_present(mode->min_heaps);
    add_integer_option(arguments, "--min-heaps",
                       has_fixed_length ? make_integer(0) : mode->min_heaps);
    if (mode->arrivals == ARRIVALS_POISSON)
        g_strv_builder_add_many(arguments, "--arrivals", "poisson", NULL);
    if (mode->perf_events.count) {
        g_autofree char *events = string_list_join(mode->perf_events, ",");
        g_strv_builder_add_many(arguments, "--counters", events, NULL);
    }
    if (is_true(mode->profiled))
        g_strv_builder_add_many(arguments, "--perf-record", "perf.data", NULL);
}

void arguments_add_config(GStrvBuilder *arguments, const struct trial_config *config)
{
    g_strv_builder_add_many(arguments, "-c", config->collector, "-w", config->workload, NULL);
    if (is_present(config->heap_bytes))
        g_strv_builder_add_many(arguments, "--heap",
                                gc_size_format(get_integer(config->heap_bytes)).text, NULL);
    for (size_t i = 0; i < config->params.count; i++) {
        const struct integer_entry *param = &config->params.items[i];
        g_strv_builder_add_many(arguments, "-p",
                                text_printf("%s=%" PRId64, param->name, param->value).text, NULL);
    }
    add_integer_option(arguments, "-t", config->threads);
    add_integer_option(arguments, "--rate", config->rate);
    g_autofree char *flags = arguments_join(config->chosen_flags.items);
    if (*flags)
        g_strv_builder_add_many(arguments, "--flags", flags, NULL);
    arguments_add_mode(arguments, &config->mode);
}

char *arguments_join(const char *const *words)
{
    GString *line = g_string_new(NULL);
    for (; words && *words; words++) {
        g_autofree char *quoted = g_shell_quote(*words);
        bool needs_no_quotes =
            g_regex_match_simple("\\A[-+%,./:0-9A-Za-z_][-+%,./:=0-9A-Za-z_]*\\z", *words, 0, 0);
        text_append_item(line, " ", needs_no_quotes ? *words : quoted);
    }
    return g_string_free(line, false);
}
