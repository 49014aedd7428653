/* The handling of requests that several verbs share. */
#include "runner/verbs.h"

#include <stdarg.h>

void reject_request(const char *format, ...)
{
    fputs("gclab runner: invalid request: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(2);
}

struct gc_options get_heap_options(const struct trial_request *request)
{
    return (struct gc_options){
        .heap_bytes = (uint64_t)get_integer_or(request->heap_bytes, 0),
        .flags = request->flags.items,
        .log_path = request->gc_log,
    };
}
