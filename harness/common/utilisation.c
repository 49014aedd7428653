/* The cumulative delay since the start is a non-decreasing, piecewise linear curve, stored as its
 * vertices. The delay in a window is the curve's increase across it. Moving a window's right edge
 * to the end of the delay that contains it, or else back to the end of the previous delay, never
 * reduces that increase. So only windows that end with a delay need to be evaluated. */
#include "common/utilisation.h"

#include "common/interned.h"
#include "common/prefault.h"

#include <math.h>

static const unsigned WINDOWS_MS[] = {1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000};
/* The widest window, and as much again for delays that are added out of order. */
static const uint64_t HISTORY_NS = 20000000000;

/* Downsampling leaves under 2 RESOLUTION ln(HISTORY_NS / RESOLUTION) + RESOLUTION vertices, which
 * is 35,000. */
enum {
    WINDOW_COUNT = sizeof WINDOWS_MS / sizeof *WINDOWS_MS,
    MAX_VERTICES = 2 * UTILISATION_EXACT_DELAYS + 1,
    RESOLUTION = 1000,
};

struct vertex {
    uint64_t time_ns, total_delay_ns;
};

struct window {
    uint64_t width_ns, max_delay_ns;
    /* Until the curve exceeds this, no later window can exceed `max_delay_ns`. */
    uint64_t skip_limit_ns;
    size_t search_hint; /* the vertex before the window's start at its last evaluation */
};

struct utilisation {
    struct window windows[WINDOW_COUNT];
    size_t vertex_count;
    struct vertex vertices[MAX_VERTICES];
};

struct utilisation *utilisation_new(void)
{
    struct utilisation *utilisation = allocate_prefaulted(sizeof *utilisation);
    utilisation->vertex_count = 1;
    for (size_t i = 0; i < WINDOW_COUNT; i++)
        utilisation->windows[i].width_ns = WINDOWS_MS[i] * UINT64_C(1000000);
    return utilisation;
}

void utilisation_free(struct utilisation *utilisation)
{
    free(utilisation);
}

/* ---- The curve ---- */

static struct vertex get_last_vertex(const struct utilisation *utilisation)
{
    return utilisation->vertices[utilisation->vertex_count - 1];
}

/* The index of the last vertex that is not after `time_ns`, or else 0. */
static size_t find_vertex(const struct utilisation *utilisation, uint64_t time_ns)
{
    if (time_ns >= get_last_vertex(utilisation).time_ns)
        return utilisation->vertex_count - 1;
    size_t low = 0;
    for (size_t remaining = utilisation->vertex_count; remaining > 1; remaining -= remaining / 2)
        low += utilisation->vertices[low + remaining / 2].time_ns <= time_ns ? remaining / 2 : 0;
    return low;
}

/* As find_vertex(), but faster if the result is slightly above `hint`. */
static size_t find_vertex_from_hint(const struct utilisation *utilisation, uint64_t time_ns,
                                    size_t hint)
{
    enum { MAX_LINEAR_STEPS = 16 };
    const struct vertex *vertices = utilisation->vertices;
    if (hint + MAX_LINEAR_STEPS >= utilisation->vertex_count || vertices[hint].time_ns > time_ns ||
        vertices[hint + MAX_LINEAR_STEPS].time_ns <= time_ns)
        return find_vertex(utilisation, time_ns);
    while (vertices[hint + 1].time_ns <= time_ns)
        hint++;
    return hint;
}

/* The value of the curve at `time_ns`, for which find_vertex() gives `index`. */
static uint64_t interpolate_delay_ns(const struct utilisation *utilisation, uint64_t time_ns,
                                     size_t index)
{
    const struct vertex *left = &utilisation->vertices[index];
    if (time_ns <= left->time_ns || index + 1 == utilisation->vertex_count ||
        left[1].total_delay_ns == left->total_delay_ns)
        return left->total_delay_ns;
    double slope = (double)(left[1].total_delay_ns - left->total_delay_ns) /
                   (double)(left[1].time_ns - left->time_ns);
    return left->total_delay_ns + (uint64_t)(slope * (double)(time_ns - left->time_ns));
}

/* Replacing consecutive vertices by one segment gives an error of at most a quarter of the
 * segment's length. Only a window that is wider than the segment's age can reach it, so the length
 * may grow with the age. */
static void downsample_curve(struct utilisation *utilisation)
{
    struct vertex *vertices = utilisation->vertices;
    struct vertex last = get_last_vertex(utilisation);
    size_t last_kept_index = 0;
    for (size_t i = 1; i + 1 < utilisation->vertex_count; i++) {
        if (last.time_ns - vertices[i].time_ns > HISTORY_NS)
            vertices[0] = vertices[i];
        else if (vertices[i + 1].time_ns - vertices[last_kept_index].time_ns >
                 (last.time_ns - vertices[i + 1].time_ns) / RESOLUTION)
            vertices[++last_kept_index] = vertices[i];
    }
    vertices[++last_kept_index] = last;
    utilisation->vertex_count = last_kept_index + 1;
}

/* Gives the curve a slope of 1 from `start_ns` to `end_ns`. Returns the index of the vertex at
 * `end_ns`. */
static size_t insert_delay(struct utilisation *utilisation, uint64_t start_ns, uint64_t end_ns)
{
    struct vertex *vertices = utilisation->vertices;
    size_t first = find_vertex(utilisation, start_ns);
    size_t last = find_vertex(utilisation, end_ns);
    struct vertex start = {start_ns, interpolate_delay_ns(utilisation, start_ns, first)};
    struct vertex end = {end_ns, start.total_delay_ns + (end_ns - start_ns)};
    uint64_t increase_ns = end.total_delay_ns - interpolate_delay_ns(utilisation, end_ns, last);
    first += vertices[first].time_ns < start_ns;
    size_t tail_count = utilisation->vertex_count - last - 1;
    if (tail_count)
        memmove(vertices + first + 2, vertices + last + 1, tail_count * sizeof *vertices);
    vertices[first] = start;
    vertices[first + 1] = end;
    utilisation->vertex_count = first + 2 + tail_count;
    for (size_t i = first + 2; i < utilisation->vertex_count; i++)
        vertices[i].total_delay_ns += increase_ns;
    return first + 1;
}

/* ---- Windows ---- */

static void evaluate_window(const struct utilisation *utilisation, struct window *window,
                            struct vertex end)
{
    uint64_t start_delay_ns = 0;
    /* A window that would begin before time 0 is truncated: the first whole window has at least as
     * much delay. */
    if (end.time_ns > window->width_ns) {
        uint64_t start_ns = end.time_ns - window->width_ns;
        window->search_hint = find_vertex_from_hint(utilisation, start_ns, window->search_hint);
        start_delay_ns = interpolate_delay_ns(utilisation, start_ns, window->search_hint);
    }
    if (end.total_delay_ns - start_delay_ns > window->max_delay_ns)
        window->max_delay_ns = end.total_delay_ns - start_delay_ns;
    window->skip_limit_ns = window->max_delay_ns >= window->width_ns
                                ? UINT64_MAX
                                : start_delay_ns + window->max_delay_ns;
}

void utilisation_add_delay(struct utilisation *utilisation, uint64_t start_ns, uint64_t end_ns)
{
    if (utilisation->vertex_count + 2 > MAX_VERTICES)
        downsample_curve(utilisation);
    if (start_ns < utilisation->vertices[0].time_ns)
        start_ns = utilisation->vertices[0].time_ns;
    if (start_ns >= end_ns)
        return;
    bool is_out_of_order = end_ns < get_last_vertex(utilisation).time_ns;
    for (size_t i = insert_delay(utilisation, start_ns, end_ns); i < utilisation->vertex_count;
         i++) {
        struct vertex end = utilisation->vertices[i];
        for (size_t w = 0; w < WINDOW_COUNT; w++)
            if (is_out_of_order || end.total_delay_ns > utilisation->windows[w].skip_limit_ns)
                evaluate_window(utilisation, &utilisation->windows[w], end);
    }
}

struct number_map utilisation_compute_mmu(const struct utilisation *utilisation, uint64_t total_ns)
{
    struct number_map mmu = {0};
    for (size_t i = 0; i < WINDOW_COUNT && utilisation->windows[i].width_ns <= total_ns; i++) {
        const struct window *window = &utilisation->windows[i];
        double fraction = fmax(1 - (double)window->max_delay_ns / (double)window->width_ns, 0);
        number_map_add(&mmu, intern_printf("%u", WINDOWS_MS[i]), round(fraction * 1e4) / 1e4);
    }
    return mmu;
}
