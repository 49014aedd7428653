/* The verb `resolve`: validates a heap's settings without creating the heap. */
#include "runner/verbs.h"

#include <gclab/collector.h>

static struct string_list find_unsupported_flags(struct string_list flags)
{
    struct gc_settings settings;
    gc_settings_init(&settings);
    struct string_list unsupported = STRING_LIST(NULL);
    for (size_t i = 0; i < flags.count; i++)
        if (!gc_settings_has_flag(&settings, flags.items[i]))
            unsupported = string_list_append(unsupported, flags.items[i]);
    return unsupported;
}

static struct string_list format_flags(const struct gc_settings *settings)
{
    struct string_list flags = STRING_LIST(NULL);
    for (size_t i = 0; i < settings->count; i++) {
        const struct gc_setting *setting = &settings->entries[i];
        if (setting->value >= setting->flag->min) /* a lower value means that it is unset */
            flags =
                string_list_append(flags, gc_flag_format_value(setting->flag, setting->value).text);
    }
    return flags;
}

struct flag_resolution runner_resolve_flags(const struct trial_request *request)
{
    struct string_list ignored = find_unsupported_flags(request->flags);
    struct gc_options options = get_heap_options(request);
    options.flags = string_list_subtract(request->flags, ignored).items;
    struct gc_settings settings;
    struct gc_error error;
    if (!gc_settings_resolve(&settings, &options, &error))
        return (struct flag_resolution){.error = intern_string(error.message)};
    return (struct flag_resolution){
        .ignored = ignored,
        .warnings = STRING_LIST(settings.warning), /* empty if that is NULL */
        .heap_bytes = make_integer((int64_t)gc_flag_get_value(&settings, &GC_XMX)),
        .flags = format_flags(&settings),
    };
}
