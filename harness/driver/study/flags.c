#include "study/flags.h"

#include "util/diagnostics.h"
#include "util/text.h"

#include <gclab/size.h>

/* The size in a flag that sets the heap limit, or NULL for any other flag. */
static const char *find_heap_limit_text(const char *flag)
{
    static const char *const PREFIXES[] = {"-Xmx", "-XX:MaxHeapSize="};
    for (size_t i = 0; i < G_N_ELEMENTS(PREFIXES); i++)
        if (g_str_has_prefix(flag, PREFIXES[i]))
            return flag + strlen(PREFIXES[i]);
    return NULL;
}

static bool are_same_heaps(struct quantity_list a, struct quantity_list b)
{
    return a.count == b.count &&
           (!a.count || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

/* The last heap limit among the flags, or without one the plan's heaps. */
static bool find_heaps_in_set(const struct plan *plan, struct string_list flags,
                              struct quantity_list *heaps, GError **error)
{
    *heaps = plan->heaps;
    for (size_t i = 0; i < flags.count; i++) {
        const char *size = find_heap_limit_text(flags.items[i]);
        if (!size)
            continue;
        uint64_t bytes = 0;
        const char *violation = gc_size_parse(size, &bytes);
        *heaps = quantity_list_make_absolute(bytes);
        if (!violation && plan->heaps.count > 0 && !are_same_heaps(*heaps, plan->heaps))
            violation = "conflicts with --heap; give the heap size only once";
        if (violation)
            return fail_usage(error, "--flags %s: %s", flags.items[i], violation);
    }
    return true;
}

bool flags_find_heaps(const struct plan *plan, struct quantity_list *heaps, GError **error)
{
    *heaps = plan->heaps;
    for (size_t i = 0; i < plan->flag_sets.count; i++) {
        struct quantity_list previous = *heaps;
        if (!find_heaps_in_set(plan, plan->flag_sets.items[i], heaps, error))
            return false;
        if (i > 0 && !are_same_heaps(previous, *heaps))
            return fail_usage(error,
                              "the sets of --flags differ in -Xmx; vary the heap with --heap");
    }
    return true;
}

static bool is_zgc(const struct collector *collector)
{
    return g_str_equal(collector->hotspot ? collector->hotspot->name : collector->name, "zgc");
}

/* HotSpot's ZGC keeps its heap in shared memory. Where that gets no huge pages, giving them to our
 * ZGC would bias the comparison. */
static bool needs_small_pages(const Machine *machine, const GPtrArray *collectors,
                              const struct collector *collector)
{
    if (!is_zgc(collector) || machine->memory.shared_huge_pages)
        return false;
    unsigned zgc_count = 0;
    for (unsigned i = 0; i < collectors->len; i++)
        zgc_count += is_zgc(collectors->pdata[i]);
    return zgc_count == 2;
}

struct string_list flags_get_defaults(const Machine *machine, const GPtrArray *collectors,
                                      const struct collector *collector)
{
    if (!needs_small_pages(machine, collectors, collector))
        return STRING_LIST("-XX:+AlwaysPreTouch", "-XX:+UseTransparentHugePages");
    print_notice(
        "zgc and hotspot:zgc both use small pages, because this kernel gives HotSpot's ZGC "
        "no huge ones (see /sys/kernel/mm/transparent_hugepage/shmem_enabled)");
    return STRING_LIST("-XX:+AlwaysPreTouch", "-XX:-UseTransparentHugePages");
}

const struct flag_resolution *flags_resolve(const struct collector *collector,
                                            const Machine *machine, struct string_list flags,
                                            uint64_t heap_bytes, GError **error)
{
    struct trial_request request = {.heap_bytes = make_integer((int64_t)heap_bytes),
                                    .flags = flags};
    const struct flag_resolution *resolution =
        backend_resolve_flags(collector->backend, &request, machine, error);
    if (resolution && resolution->error) {
        fail_usage(error, "%s with a heap of %s: %s", collector->name,
                   gc_size_format(heap_bytes).text, resolution->error);
        return NULL;
    }
    for (size_t i = 0; resolution && i < resolution->warnings.count; i++)
        print_notice("%s: %s", collector->name, resolution->warnings.items[i]);
    return resolution;
}

/* A JVM rounds a heap up. Our collectors round it down to a power of two, which must therefore
 * exceed the remainder. Refused settings are reported later, by cell_set_heap(). */
static uint64_t round_heap_up(const struct collector_config *config, const Machine *machine,
                              uint64_t heap_bytes)
{
    struct trial_request request = {.heap_bytes = make_integer((int64_t)heap_bytes),
                                    .flags = config->flags};
    const struct flag_resolution *resolution =
        backend_resolve_flags(config->collector->backend, &request, machine, NULL);
    uint64_t real_bytes =
        resolution ? (uint64_t)get_integer_or(resolution->heap_bytes, (int64_t)heap_bytes)
                   : heap_bytes;
    if (real_bytes >= heap_bytes)
        return real_bytes;
    uint64_t alignment = UINT64_C(1) << g_bit_storage(heap_bytes - real_bytes);
    return (heap_bytes + alignment - 1) / alignment * alignment;
}

uint64_t flags_align_heap(const struct collector_config *configs, size_t config_count,
                          const Machine *machine, uint64_t heap_bytes)
{
    for (uint64_t previous_bytes = 0; heap_bytes != previous_bytes;) {
        previous_bytes = heap_bytes;
        for (size_t i = 0; i < config_count; i++)
            heap_bytes = round_heap_up(&configs[i], machine, heap_bytes);
    }
    return heap_bytes;
}

bool flags_select_supported(struct collector_config *config, const Machine *machine,
                            struct string_list harness_flags, struct string_list user_flags,
                            uint64_t heap_bytes, GError **error)
{
    /* A later flag overrides an earlier one, so the user's come last. */
    struct string_list flags = string_list_concat(harness_flags, user_flags);
    const struct flag_resolution *resolution =
        flags_resolve(config->collector, machine, flags, heap_bytes, error);
    if (!resolution)
        return false;
    config->flags = string_list_subtract(flags, resolution->ignored);
    /* The request's `heap_bytes` carries the limit, which flags_align_heap() may have raised. */
    for (size_t i = 0; i < flags.count; i++)
        if (find_heap_limit_text(flags.items[i]))
            config->flags = string_list_subtract(config->flags, STRING_LIST(flags.items[i]));
    config->chosen_flags = string_list_subtract(user_flags, resolution->ignored);
    return true;
}

static bool fail_unknown_flag(const char *flag, const struct collector_config *configs,
                              size_t config_count, GError **error)
{
    g_autoptr(GString) valid_flags = g_string_new(NULL);
    for (size_t i = 0; i < config_count; i++) {
        const struct collector *collector = configs[i].collector;
        g_autofree char *usages = collector->backend->ops->describe_flags(collector->backend);
        g_string_append_printf(valid_flags, "\n  %s: %s", collector->name, usages);
    }
    return fail_usage(error, "unknown flag '%s'; the chosen collectors have these:%s", flag,
                      valid_flags->str);
}

bool flags_check_used(struct string_list user_flags, const struct collector_config *configs,
                      size_t config_count, GError **error)
{
    for (size_t f = 0; f < user_flags.count; f++) {
        const char *flag = user_flags.items[f];
        g_autoptr(GString) lacking_names = g_string_new(NULL);
        bool is_used = false;
        for (size_t i = 0; i < config_count; i++) {
            if (string_list_contains(configs[i].chosen_flags, flag))
                is_used = true;
            else
                text_append_item(lacking_names, ", ", configs[i].collector->name);
        }
        if (!is_used)
            return fail_unknown_flag(flag, configs, config_count, error);
        if (lacking_names->len)
            print_notice("%s does not apply to %s", flag, lacking_names->str);
    }
    return true;
}
