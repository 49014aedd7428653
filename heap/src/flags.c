/* Parsing, validating and formatting flags. */
#include <ctype.h>
#include <errno.h>
#include <gclab/collector.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

const struct gc_flag GC_XMS = {
    .name = "-Xms",
    .kind = GC_FLAG_SIZE,
    .min = GC_MIN_HEAP_BYTES,
    .max = GC_MAX_HEAP_BYTES,
    .derived = "1/64 of memory",
    .help = "the heap's initial size",
};
const struct gc_flag GC_XMX = {
    .name = "-Xmx",
    .kind = GC_FLAG_SIZE,
    .min = GC_MIN_HEAP_BYTES,
    .max = GC_MAX_HEAP_BYTES,
    .derived = "1/4 of memory",
    .help = "the heap's limit, which covers survivor spaces and copy reserves",
};
const struct gc_flag GC_ALWAYS_PRE_TOUCH = {
    .name = "AlwaysPreTouch",
    .max = 1,
    .help = "touch each page when it joins the heap, not when it is first used",
};
const struct gc_flag GC_USE_TRANSPARENT_HUGE_PAGES = {
    .name = "UseTransparentHugePages",
    .max = 1,
    .help = "ask the kernel for huge pages",
};

static void add_flags(struct gc_settings *settings, const struct gc_flag *const *flags)
{
    for (; flags && *flags; flags++) {
        if (settings->count == GC_MAX_FLAGS)
            gc_fatal("%s has more than %d flags", gc_collector.name, GC_MAX_FLAGS);
        settings->entries[settings->count++] =
            (struct gc_setting){.flag = *flags, .value = (*flags)->initial};
    }
}

void gc_settings_init(struct gc_settings *settings)
{
    *settings = (struct gc_settings){0};
    add_flags(settings, (const struct gc_flag *[]){&GC_XMS, &GC_XMX, NULL});
    if (GC_OWNS_MEMORY)
        add_flags(settings, (const struct gc_flag *[]){&GC_ALWAYS_PRE_TOUCH,
                                                       &GC_USE_TRANSPARENT_HUGE_PAGES, NULL});
    add_flags(settings, gc_collector.flags);
    if (GC_CAPABILITIES & GC_TRACES)
        add_flags(settings, GC_STRESS_FLAGS);
}

/* Returns the index of `flag`, or `settings->count` if it is absent. */
static size_t find_flag(const struct gc_settings *settings, const struct gc_flag *flag)
{
    size_t i = 0;
    while (i < settings->count && settings->entries[i].flag != flag)
        i++;
    return i;
}

uint64_t gc_flag_get_value(const struct gc_settings *settings, const struct gc_flag *flag)
{
    size_t i = find_flag(settings, flag);
    return i < settings->count ? settings->entries[i].value : flag->initial;
}

bool gc_flag_is_changed(const struct gc_settings *settings, const struct gc_flag *flag)
{
    return gc_flag_get_value(settings, flag) != flag->initial;
}

void gc_flag_set_default(struct gc_settings *settings, const struct gc_flag *flag, uint64_t value)
{
    size_t i = find_flag(settings, flag);
    if (i < settings->count && !settings->entries[i].is_explicit)
        settings->entries[i].value = value;
}

bool gc_flag_override(struct gc_settings *settings, const struct gc_flag *flag, uint64_t value)
{
    size_t i = find_flag(settings, flag);
    GC_ASSERT(i < settings->count);
    struct gc_setting *setting = &settings->entries[i];
    bool was_overridden = setting->is_explicit && setting->value != value;
    setting->value = value;
    return was_overridden;
}

static struct gc_flag_text format_argument(const struct gc_flag *flag, const char *value)
{
    struct gc_flag_text result;
    if (flag->name[0] == '-')
        snprintf(result.text, sizeof result.text, "%s%s", flag->name, value);
    else if (flag->kind == GC_FLAG_SWITCH)
        snprintf(result.text, sizeof result.text, "-XX:%s%s", value, flag->name);
    else
        snprintf(result.text, sizeof result.text, "-XX:%s=%s", flag->name, value);
    return result;
}

struct gc_flag_text gc_flag_format_usage(const struct gc_flag *flag)
{
    static const char *const VALUES[] = {
        [GC_FLAG_SWITCH] = "[+-]", [GC_FLAG_NUMBER] = "N", [GC_FLAG_SIZE] = "SIZE"};
    return format_argument(flag, VALUES[flag->kind]);
}

static struct gc_size_text format_value(const struct gc_flag *flag, uint64_t value)
{
    struct gc_size_text result = gc_size_format(value);
    if (flag->kind == GC_FLAG_NUMBER)
        snprintf(result.text, sizeof result.text, "%" PRIu64, value);
    else if (flag->kind == GC_FLAG_SWITCH)
        snprintf(result.text, sizeof result.text, "%c", value ? '+' : '-');
    return result;
}

struct gc_flag_text gc_flag_format_value(const struct gc_flag *flag, uint64_t value)
{
    return format_argument(flag, format_value(flag, value).text);
}

static const char *skip_prefix(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Returns what follows the flag's name in `argument`, or NULL if `argument` names another flag. */
static const char *match_flag_name(const struct gc_flag *flag, const char *argument)
{
    if (flag->name[0] == '-')
        return skip_prefix(argument, flag->name);
    const char *name = skip_prefix(argument, "-XX:");
    if (name && (*name == '+' || *name == '-'))
        name++;
    const char *rest = skip_prefix(name, flag->name);
    return rest && (*rest == '\0' || *rest == '=') ? rest : NULL;
}

static size_t find_argument(const struct gc_settings *settings, const char *argument)
{
    size_t i = 0;
    while (i < settings->count && !match_flag_name(settings->entries[i].flag, argument))
        i++;
    return i;
}

bool gc_settings_has_flag(const struct gc_settings *settings, const char *argument)
{
    return find_argument(settings, argument) < settings->count;
}

/* Returns NULL, or why `argument` is invalid. `text` is its suffix after the flag's name. */
static const char *parse_value(const struct gc_flag *flag, const char *argument, const char *text,
                               uint64_t *value)
{
    if (flag->name[0] == '-')
        return gc_size_parse(text, value);
    char sign = argument[strlen("-XX:")];
    bool has_sign = sign == '+' || sign == '-';
    if (flag->kind == GC_FLAG_SWITCH) {
        *value = sign == '+';
        return has_sign && !*text ? NULL : "this flag is a switch";
    }
    if (has_sign || *text++ != '=')
        return "this flag takes a value";
    if (flag->kind == GC_FLAG_SIZE)
        return gc_size_parse(text, value);
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, 10);
    if (errno == ERANGE)
        return "the number overflows";
    return isdigit((unsigned char)*text) && !*end ? NULL : "not a whole number of 0 or more";
}

static bool set_explicit_value(struct gc_setting *setting, const char *argument, uint64_t value,
                               struct gc_error *error)
{
    const struct gc_flag *flag = setting->flag;
    if (value < flag->min || value > flag->max)
        return gc_fail(error, "%s: out of range; %s takes %s to %s", argument, gc_collector.name,
                       format_value(flag, flag->min).text, format_value(flag, flag->max).text);
    setting->value = value;
    setting->is_explicit = true;
    return true;
}

static bool report_unknown_flag(const struct gc_settings *settings, const char *argument,
                                struct gc_error *error)
{
    gc_fail(error, "%s: not a flag of %s, which has", argument, gc_collector.name);
    for (size_t i = 0; i < settings->count; i++) {
        size_t length = strlen(error->message);
        snprintf(error->message + length, sizeof error->message - length, " %s",
                 settings->entries[i].flag->name);
    }
    return false;
}

static bool apply_argument(struct gc_settings *settings, const char *argument,
                           struct gc_error *error)
{
    size_t i = find_argument(settings, argument);
    const char *text =
        i < settings->count ? match_flag_name(settings->entries[i].flag, argument) : NULL;
    if (!text)
        return report_unknown_flag(settings, argument, error);
    const struct gc_flag *flag = settings->entries[i].flag;
    uint64_t value = 0;
    const char *problem = parse_value(flag, argument, text, &value);
    if (problem)
        return gc_fail(error, "%s: %s (%s)", argument, problem, gc_flag_format_usage(flag).text);
    return set_explicit_value(&settings->entries[i], argument, value, error);
}

void gc_settings_align_heap(struct gc_settings *settings, uint64_t alignment)
{
    GC_ASSERT(__builtin_popcountll(alignment) == 1);
    uint64_t *sizes[] = {&settings->entries[find_flag(settings, &GC_XMS)].value,
                         &settings->entries[find_flag(settings, &GC_XMX)].value};
    for (size_t i = 0; i < 2; i++)
        *sizes[i] = GC_MAX(gc_align_down(*sizes[i], alignment), alignment);
}

/* The memory that the default sizes are fractions of. */
static uint64_t read_usable_memory_bytes(void)
{
    uint64_t physical_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t container_bytes = gc_container_read_limit_bytes("");
    return GC_MIN(physical_bytes, container_bytes);
}

static uint64_t clamp_heap_bytes(uint64_t bytes)
{
    return GC_MAX(GC_MIN(bytes, GC_MAX_HEAP_BYTES), GC_MIN_HEAP_BYTES);
}

static bool resolve_heap_size(struct gc_settings *settings, uint64_t heap_bytes,
                              struct gc_error *error)
{
    struct gc_setting *initial = &settings->entries[find_flag(settings, &GC_XMS)];
    struct gc_setting *limit = &settings->entries[find_flag(settings, &GC_XMX)];
    uint64_t memory_bytes = read_usable_memory_bytes();
    if (!limit->is_explicit && heap_bytes) {
        if (!set_explicit_value(limit, gc_flag_format_value(&GC_XMX, heap_bytes).text, heap_bytes,
                                error))
            return false;
    } else if (!limit->is_explicit) {
        limit->value = GC_MAX(initial->value, clamp_heap_bytes(memory_bytes / 4));
    }
    if (!initial->is_explicit)
        initial->value =
            heap_bytes ? limit->value : GC_MIN(clamp_heap_bytes(memory_bytes / 64), limit->value);
    if (initial->value > limit->value)
        return gc_fail(error, "%s is above the heap's limit of %s; lower it, or raise the limit",
                       gc_flag_format_value(&GC_XMS, initial->value).text,
                       gc_size_format(limit->value).text);
    gc_settings_align_heap(settings, GC_HEAP_ALIGNMENT);
    return true;
}

bool gc_settings_resolve(struct gc_settings *settings, const struct gc_options *options,
                         struct gc_error *error)
{
    gc_settings_init(settings);
    for (const char *const *argument = options->flags; argument && *argument; argument++)
        if (!apply_argument(settings, *argument, error))
            return false;
    return resolve_heap_size(settings, options->heap_bytes, error) &&
           (!gc_collector.configure || gc_collector.configure(settings, error));
}
