/* Settings in HotSpot's flag syntax. A flag is a constant that its owner defines and a collector
 * lists; parsing, checking and help are all derived from that list. Read-only once the heap exists.
 */
#ifndef GCLAB_RUNTIME_FLAGS_H
#define GCLAB_RUNTIME_FLAGS_H

#include <gclab/heap.h>

enum gc_flag_kind {
    GC_FLAG_SWITCH, /* -XX:+Name, -XX:-Name */
    GC_FLAG_NUMBER, /* -XX:Name=4 */
    GC_FLAG_SIZE,   /* -XX:Name=4m, or -Xmx4m for a name that starts with a dash */
};

struct gc_flag {
    const char *name;
    enum gc_flag_kind kind;
    uint64_t initial, min, max;
    const char *derived; /* describes a default that is computed, not constant */
    const char *help;
};

/* Every collector has these two. */
extern const struct gc_flag GC_XMS, GC_XMX;
/* Every collector with GC_OWNS_MEMORY has these two. */
extern const struct gc_flag GC_ALWAYS_PRE_TOUCH, GC_USE_TRANSPARENT_HUGE_PAGES;

enum { GC_MAX_FLAGS = 48, GC_MIN_HEAP_BYTES = 1 << 20, GC_HEAP_ALIGNMENT = 1 << 16 };

struct gc_settings {
    size_t count;
    struct gc_setting {
        const struct gc_flag *flag;
        uint64_t value;
        bool is_explicit;
    } entries[GC_MAX_FLAGS];
    const char *warning; /* for the user, from gc_collector.configure */
};

/* Fills `settings` with this collector's flags, at their initial values. */
void gc_settings_init(struct gc_settings *settings);

/* Whether `argument`, such as "-Xmn8m", names a flag in `settings`. */
bool gc_settings_has_flag(const struct gc_settings *settings, const char *argument);

/* Applies `options`, in which a later flag overrides an earlier one, and fills in the defaults. */
bool gc_settings_resolve(struct gc_settings *settings, const struct gc_options *options,
                         struct gc_error *error);

/* A flag that the collector does not list has its initial value. */
uint64_t gc_flag_get_value(const struct gc_settings *settings, const struct gc_flag *flag);

/* Whether the value of `flag` differs from its initial value. Passing a default explicitly does not
 * count, so the flags in a result record reproduce the trial. */
bool gc_flag_is_changed(const struct gc_settings *settings, const struct gc_flag *flag);

/* Sets `flag` to `value` unless the user set it explicitly. */
void gc_flag_set_default(struct gc_settings *settings, const struct gc_flag *flag, uint64_t value);

/* Sets `flag`, which the collector must list, to the `value` that is really in effect. Returns true
 * if the user set a different one. */
bool gc_flag_override(struct gc_settings *settings, const struct gc_flag *flag, uint64_t value);

/* Rounds -Xms and -Xmx down to a nonzero multiple of `alignment`, a power of two. */
void gc_settings_align_heap(struct gc_settings *settings, uint64_t alignment);

struct gc_flag_text {
    char text[80];
};

struct gc_flag_text gc_flag_format_usage(const struct gc_flag *flag); /* -XX:NewRatio=N */
struct gc_flag_text gc_flag_format_value(const struct gc_flag *flag,
                                         uint64_t value); /* -XX:NewRatio=2 */

#endif
