#include "report/collector_style.h"

#include <string.h>

/* Okabe and Ito's color-blind safe palette, followed by colors from Tol's. Other collectors are
 * hashed to the rows without a name. */
static const struct {
    const char *collector, *color;
} PALETTE[] = {{"g1", "#0072b2"},      {"serial", "#e69f00"},   {"cms", "#009e73"},
               {"zgc", "#cc79a7"},     {"parallel", "#56b4e9"}, {"shenandoah", "#d55e00"},
               {"epsilon", "#999999"}, {"jemalloc", "#000000"}, {"boehm", "#882255"},
               {NULL, "#332288"},      {NULL, "#999933"},       {NULL, "#117733"}};

struct plot_style collector_get_plot_style(const char *collector)
{
    bool is_hotspot = g_str_has_prefix(collector, HOTSPOT_PREFIX);
    const char *name = is_hotspot ? collector + strlen(HOTSPOT_PREFIX) : collector;
    size_t index = 0;
    while (PALETTE[index].collector && !g_str_equal(PALETTE[index].collector, name))
        index++;
    if (!PALETTE[index].collector)
        index += g_str_hash(name) % (G_N_ELEMENTS(PALETTE) - index);
    return (struct plot_style){PALETTE[index].color, (int)index, is_hotspot};
}

struct plot_style series_get_plot_style(const struct series *series)
{
    struct plot_style style = collector_get_plot_style(series->config.collector);
    style.dash_index += 2 * (int)series->collector_index;
    style.marker_index += (int)series->collector_index;
    return style;
}
