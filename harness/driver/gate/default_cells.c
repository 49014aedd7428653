#include "gate/default_cells.h"

#include <gclab/size.h>

/* Live sets and heaps are small, so that a trial of some tens of milliseconds has many collections.
 */
static const struct cell_template {
    const char *workload;
    struct integer_entry param;
    int heap_mib;
    int fixed_rounds; /* or 0 */
    int rate;         /* or 0 */
} ALLOC = {"alloc", {"seed", 1}, 32, 3, 0}, TREES = {"trees", {"depth", 12}, 16, 10, 0},
  GCBENCH = {"gcbench", {"depth", 10}, 16, 20, 0},
  STORES = {"store-loop", {"length", 16384}, 16, 20, 0},
  LOADS = {"load-loop", {"length", 16384}, 16, 20, 0},
  CACHE = {"cache", {"entries", 10000}, 16, 150, 0}, QUEUE = {"queue", {"window", 2000}, 16, 50, 0},
  SPLAY = {"splay", {"nodes", 500}, 16, 100, 0},
  OPEN_LOOP = {"cache", {"entries", 10000}, 8, 0, 1000000};

/* Each collector has a cell that is dominated by its fast paths, and one by its collections. */
static const struct {
    const char *collector;
    const struct cell_template *templates[3];
} CELLS[] = {
    {"epsilon", {&ALLOC, &LOADS}},
    {"serial", {&GCBENCH, &CACHE}},
    {"parallel", {&STORES, &SPLAY}},
    {"cms", {&GCBENCH, &QUEUE}},
    {"g1", {&STORES, &CACHE, &OPEN_LOOP}},
    {"shenandoah", {&LOADS, &TREES}},
    {"zgc", {&LOADS, &GCBENCH, &OPEN_LOOP}},
    {"jemalloc", {&TREES, &CACHE}},
    {NULL, {&GCBENCH, &CACHE}}, /* any other */
};

struct string_list list_default_collectors(void)
{
    struct string_list names = {0};
    for (size_t i = 0; CELLS[i].collector; i++)
        names = string_list_append(names, CELLS[i].collector);
    return names;
}

static struct gate_cell make_gate_cell(const char *collector, const struct cell_template *template)
{
    return (struct gate_cell){
        .config = {.collector = collector,
                   .workload = template->workload,
                   .params = {&template->param, 1},
                   .heap_bytes = make_integer(template->heap_mib * (int64_t)GC_MIB),
                   .rate = template->rate ? make_integer(template->rate) : ABSENT_INTEGER},
        .fixed_rounds =
            template->fixed_rounds ? make_integer(template->fixed_rounds) : ABSENT_INTEGER,
    };
}

GArray *make_default_cells(struct string_list collector_names)
{
    GArray *cells = g_array_new(false, false, sizeof(struct gate_cell));
    for (size_t c = 0; c < collector_names.count; c++) {
        const char *name = collector_names.items[c];
        size_t row = 0;
        while (CELLS[row].collector && !g_str_equal(CELLS[row].collector, name))
            row++;
        for (size_t t = 0; t < G_N_ELEMENTS(CELLS[row].templates) && CELLS[row].templates[t]; t++) {
            struct gate_cell cell = make_gate_cell(name, CELLS[row].templates[t]);
            g_array_append_val(cells, cell);
        }
    }
    return cells;
}
