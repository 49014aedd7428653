#include "results/differences.h"

#include "results/header_layout.h"
#include "util/clock.h"
#include "util/strings.h"
#include "util/text.h"

#include <gclab/size.h>

GArray *differences_new(void)
{
    return g_array_new(false, false, sizeof(struct setting_difference));
}

/* `before` and `after` are NULL if they are unknown. */
static void add_difference(GArray *differences, const char *setting, const char *before,
                           const char *after)
{
    if (!before || !after || g_str_equal(before, after))
        return;
    struct setting_difference added = {intern_string(setting), intern_string(before),
                                       intern_string(after)};
    for (unsigned i = 0; i < differences->len; i++)
        if (memcmp(&g_array_index(differences, struct setting_difference, i), &added,
                   sizeof added) == 0)
            return;
    g_array_append_val(differences, added);
}

static const char *format_size(optional_integer bytes)
{
    return is_present(bytes) ? intern_string(gc_size_format(get_integer(bytes)).text) : NULL;
}

static const char *format_trial_length(const struct trial_mode *mode)
{
    if (!is_present(mode->time_ns))
        return NULL;
    bool is_until_steady = is_true(mode->until_steady);
    struct text min_heaps =
        is_present(mode->min_heaps) || !is_until_steady
            ? text_printf(" --min-heaps %.0f", fmax(get_number(mode->min_heaps), 0))
            : NO_TEXT;
    return intern_printf("--warmups %.0f --iterations %.0f --time %.15gms%s%s",
                         fmax(get_number(mode->warmups), 0), fmax(get_number(mode->iterations), 1),
                         get_number(mode->time_ns) / NS_PER_MS, min_heaps.text,
                         is_until_steady ? " until steady state" : "");
}

/* Omits the flags that only repeat the heap, and with `omits_layout` the header layout. */
static struct string_list list_flags(const struct trial_config *config, bool omits_layout)
{
    struct string_list flags = config->flags.items ? config->flags : config->chosen_flags;
    const char *heap = format_size(config->heap_bytes);
    if (heap)
        flags = string_list_subtract(
            flags, STRING_LIST(intern_printf("-Xms%s", heap), intern_printf("-Xmx%s", heap)));
    return omits_layout ? header_layout_remove_flags(flags) : flags;
}

static char *format_extra_flags(struct string_list flags, struct string_list other_flags)
{
    struct string_list extra_flags = string_list_subtract(flags, other_flags);
    return extra_flags.count ? string_list_join(extra_flags, " ") : g_strdup("none");
}

void differences_collect(GArray *differences, const struct trial_config *before,
                         const struct trial_config *after)
{
    const char *layout_before = header_layout_get_name(header_layout_find(before->flags));
    const char *layout_after = header_layout_get_name(header_layout_find(after->flags));
    struct string_list flags_before = list_flags(before, layout_before && layout_after);
    struct string_list flags_after = list_flags(after, layout_before && layout_after);
    g_autofree char *removed_flags = format_extra_flags(flags_before, flags_after);
    g_autofree char *added_flags = format_extra_flags(flags_after, flags_before);
    add_difference(differences, "heap", format_size(before->heap_bytes),
                   format_size(after->heap_bytes));
    add_difference(differences, "flags", removed_flags, added_flags);
    add_difference(differences, "header layout", layout_before, layout_after);
    add_difference(differences, "trial length", format_trial_length(&before->mode),
                   format_trial_length(&after->mode));
    add_difference(differences, "page size", format_size(before->machine.page_bytes),
                   format_size(after->machine.page_bytes));
}

char *differences_format(const GArray *differences)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < differences->len; i++) {
        const struct setting_difference *each =
            &g_array_index(differences, struct setting_difference, i);
        g_string_append_printf(text, "%s%s from %s to %s", i ? "; " : "", each->setting,
                               each->before, each->after);
    }
    return g_string_free(text, false);
}
