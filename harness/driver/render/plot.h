/* A plot as data: axes, datasets and labels. render/plot_script.h converts it to a gnuplot script.
 * The legend is below the plot, so that it never covers data. One thread at a time. */
#ifndef GCLAB_RENDER_PLOT_H
#define GCLAB_RENDER_PLOT_H

#include <glib.h>
#include <stdbool.h>

/* `low` and `high` are NAN if the point has no interval. */
struct point {
    double x, y, low, high;
};

/* How a dataset is drawn. Each has a row in DATASET_CLAUSES, in render/plot_script.c. */
enum dataset_type {
    DATASET_LINE,
    DATASET_STEPS,                 /* first along x, then along y */
    DATASET_POINTS,                /* with error bars from `low` to `high` */
    DATASET_LINE_POINTS,           /* the same, joined by a line */
    DATASET_BAND,                  /* the area from `low` to `high` */
    DATASET_IMPULSES,              /* from 0 up to y, on the second y axis */
    DATASET_HORIZONTAL_BARS,       /* in row y, from x = `low` to x = `high` */
    DATASET_HORIZONTAL_ERROR_BARS, /* likewise */
    DATASET_VERTICAL_BARS,         /* from 0 up to y, with error bars from `low` to `high` */
};

struct plot_style {
    const char *color; /* "#rrggbb" */
    int marker_index;
    int dash_index; /* 0 is a solid line with a filled marker; others are dashed and hollow */
};

/* For data that belongs to no collector. */
#define GRAY_PLOT_STYLE ((struct plot_style){"#555555", 0, 0})
#define BLACK_PLOT_STYLE ((struct plot_style){"#000000", 0, 0})

struct dataset {
    char *name; /* in the legend, or NULL */
    enum dataset_type type;
    struct plot_style style;
    GArray *points;
};

struct tick {
    char *label;
    double position;
};

struct axis {
    char *title; /* with the unit */
    bool is_logarithmic;
    double min, max; /* NAN to fit the data */
    /* Error bars end here at the latest, which leaves room for labels. NAN for `max`. An error bar
     * that is clipped, at either end, has an arrowhead there. */
    double error_bar_max;
    GArray *ticks; /* of struct tick; chosen automatically if empty */
};

struct plot_label {
    char *text;
    double x, y;
};

/* Each has a row in PLOT_LAYOUTS, in render/plot_script.c. */
enum plot_kind {
    PLOT_XY,
    PLOT_ROWS,         /* y counts rows downwards from 0, and its ticks name them */
    PLOT_GROUPED_BARS, /* x counts groups from 0, and its ticks name them: render/grouped_bars.h */
};

typedef struct {
    enum plot_kind kind;
    char *title, *subtitle; /* optional; a page gives its plots captions instead */
    struct axis x, y, y2;
    double bar_width; /* of DATASET_VERTICAL_BARS, in units of x */
    GPtrArray *datasets;
    GArray *labels; /* of struct plot_label */
} Plot;

/* A PLOT_XY. The titles may be NULL. */
Plot *plot_new(const char *x_title, const char *y_title);
void plot_free(Plot *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plot, plot_free)

struct dataset *plot_add_dataset(Plot *plot, const char *name, enum dataset_type type,
                                 struct plot_style style);

/* A point that is not drawable is omitted, and interrupts a line. */
void dataset_add_point(struct dataset *dataset, struct point point);

/* Fits the data, and has no ticks. `title` may be NULL. */
struct axis axis_create(const char *title);
void axis_clear(struct axis *axis);

/* Does nothing if the axis has an equal tick, or if `position` is not finite. */
void axis_add_tick(struct axis *axis, const char *label, double position);

/* The text is to the right of the position, or above it in a PLOT_GROUPED_BARS. Does nothing if
 * the position is not finite. */
void plot_add_label(Plot *plot, const char *text, double x, double y);

/* Whether x and y are finite, and positive on a logarithmic axis. A vertical bar needs only x,
 * so that an absent bar keeps its line in the data and its entry in the legend. */
bool plot_can_draw_point(const Plot *plot, const struct dataset *dataset,
                         const struct point *point);

/* Whether any point is drawable. */
bool plot_can_draw_dataset(const Plot *plot, const struct dataset *dataset);
bool plot_has_points(const Plot *plot);

#endif
