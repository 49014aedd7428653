#include "machine/environment.h"

#include <glib.h>

/* Prefixes, because each version of a library has other variables. */
static const char *const OVERRIDE_PREFIXES[] = {
    "GC_",            /* libgc */
    "MALLOC_",        /* jemalloc, and glibc's malloc */
    "JE_MALLOC_",     /* jemalloc, if it was built with its usual symbol prefix */
    "GLIBC_TUNABLES", /* glibc's malloc, and its choice of memcpy() */
    "MIMALLOC_",      /* allocators that an outside collector may link */
    "TCMALLOC_",
    "HWLOC_", /* with a substitute topology, hwloc reports success for a binding that it omits */
};

void environment_remove_overrides(void)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        for (size_t i = 0; i < G_N_ELEMENTS(OVERRIDE_PREFIXES); i++)
            if (g_str_has_prefix(*name, OVERRIDE_PREFIXES[i]))
                g_unsetenv(*name);
}
