#include "render/plot_script.h"

#include "render/axis_range.h"
#include "render/line_wrap.h"

#include <math.h>
#include <string.h>

/* ---- Kinds of plot ---- */

/* In the pixels of the SVG. */
enum {
    DEFAULT_WIDTH_PX = 560,
    DEFAULT_HEIGHT_PX = 272, /* above the x axis */
    X_AXIS_HEIGHT_PX = 66,
    ROW_HEIGHT_PX = 23,
    LABEL_LINE_HEIGHT_PX = 17,
    BAR_GROUP_WIDTH_PX = 150,
    LEGEND_LINE_HEIGHT_PX = 21,
    LEGEND_CHARACTER_WIDTH_PX = 8,
    LEGEND_SAMPLE_WIDTH_PX = 66,
    /* A PDF fills a column of a two-column paper, 3.33 inches, and its text is 7 points. */
    PDF_WIDTH_PX = 480,
    PDF_PX_PER_INCH = 144,
    PDF_HEIGHT_PX = 240, /* above the x axis, unless the plot has rows */
    PDF_TITLE_HEIGHT_PX = 100,
};

/* In characters. The name of a row leaves half of the PDF's width to the data. */
enum { MAX_ROW_NAME_LENGTH = 30, MAX_TITLE_LENGTH = 110, MAX_PDF_TITLE_LENGTH = 50 };

struct canvas {
    int width_px, height_px;
};

static struct canvas compute_xy_canvas(const Plot *plot G_GNUC_UNUSED)
{
    return (struct canvas){DEFAULT_WIDTH_PX, DEFAULT_HEIGHT_PX};
}

static struct canvas compute_rows_canvas(const Plot *plot)
{
    unsigned max_line_count = 1;
    for (unsigned i = 0; i < plot->y.ticks->len; i++) {
        g_autoptr(GPtrArray) lines =
            wrap_lines(g_array_index(plot->y.ticks, struct tick, i).label, MAX_ROW_NAME_LENGTH);
        max_line_count = MAX(max_line_count, lines->len);
    }
    int row_height_px = ROW_HEIGHT_PX + LABEL_LINE_HEIGHT_PX * ((int)max_line_count - 1);
    return (struct canvas){DEFAULT_WIDTH_PX, 20 + row_height_px * (int)plot->y.ticks->len};
}

static struct canvas compute_grouped_bars_canvas(const Plot *plot)
{
    return (struct canvas){MAX(BAR_GROUP_WIDTH_PX * (int)plot->x.ticks->len, 960), 480};
}

#define LABEL_AT_RIGHT "left offset 0.7,0 front boxed"
#define LABEL_ABOVE "center offset 0,0.7 front"

static const struct plot_layout {
    struct canvas (*compute_canvas)(const Plot *plot); /* without the x axis and the legend */
    const char *grid_options, *label_options;
    /* Optional: for the narrower canvas of the PDF. */
    const char *pdf_settings, *pdf_label_options;
    /* An axis of categories has a tick at 0, 1, 2 and so on, which determine its range. */
    bool has_x_categories, has_y_categories;
} PLOT_LAYOUTS[] = {
    [PLOT_XY] = {.compute_canvas = compute_xy_canvas,
                 .grid_options = "xtics ytics",
                 .label_options = LABEL_AT_RIGHT},
    [PLOT_ROWS] = {.compute_canvas = compute_rows_canvas,
                   .grid_options = "xtics",
                   .label_options = LABEL_AT_RIGHT,
                   .has_y_categories = true},
    [PLOT_GROUPED_BARS] = {.compute_canvas = compute_grouped_bars_canvas,
                           .grid_options = "ytics",
                           .label_options = LABEL_ABOVE,
                           .pdf_settings = "set xtics rotate by 30 right offset 1,0\n",
                           .pdf_label_options = "left rotate by 90 offset 0,0.3 front",
                           .has_x_categories = true},
};

/* ---- Types of dataset ---- */

#define PLAIN_VECTORS "nohead linewidth 0.7"
#define CAPPED_VECTORS "head size screen 0.006,90 fixed"

/* Each clause follows `using`. The columns are x, y, low and high. */
static const struct dataset_clauses {
    const char *main;              /* NULL if the dataset has only error bars */
    const char *dashed_options;    /* optional: follows `main` if the style has dashes */
    const char *error_bar_options; /* follows `with vectors`; NULL without error bars */
    bool has_markers, has_horizontal_error_bars, has_black_error_bars;
} DATASET_CLAUSES[] = {
    [DATASET_LINE] = {.main = "1:2 with lines linewidth 2"},
    [DATASET_STEPS] = {.main = "1:2 with steps linewidth 2"},
    [DATASET_POINTS] = {.main = "1:2 with points",
                        .error_bar_options = PLAIN_VECTORS,
                        .has_markers = true},
    [DATASET_LINE_POINTS] = {.main = "1:2 with linespoints linewidth 1.6",
                             .error_bar_options = PLAIN_VECTORS,
                             .has_markers = true},
    [DATASET_BAND] = {.main = "1:3:4 with filledcurves fillstyle solid 0.45 noborder"},
    [DATASET_IMPULSES] = {.main = "1:2 axes x1y2 with impulses linewidth 2"},
    [DATASET_HORIZONTAL_BARS] =
        {.main = "1:2:3:4:($2 - 0.36):($2 + 0.36) with boxxyerror fillstyle solid",
         .dashed_options = " 0.4"},
    [DATASET_HORIZONTAL_ERROR_BARS] = {.error_bar_options = CAPPED_VECTORS,
                                       .has_horizontal_error_bars = true},
    [DATASET_VERTICAL_BARS] = {.main = "1:2 with boxes fillstyle solid noborder",
                               .error_bar_options = CAPPED_VECTORS,
                               .has_black_error_bars = true},
};

static struct plot_style get_error_bar_style(const struct dataset *dataset)
{
    return DATASET_CLAUSES[dataset->type].has_black_error_bars ? BLACK_PLOT_STYLE : dataset->style;
}

/* gnuplot 5.4 ends a single-quoted string at two consecutive quotes, so this uses double quotes,
 * with octal escapes for the characters that are special there. After "\0", gnuplot reads three
 * more digits. */
static void append_string_literal(GString *script, const char *text)
{
    g_string_append_c(script, '"');
    for (; *text; text++) {
        if (strchr("\\\"'`@", *text))
            g_string_append_printf(script, "\\0%03o", (unsigned)*text);
        else
            g_string_append_c(script, g_ascii_iscntrl(*text) ? ' ' : *text);
    }
    g_string_append_c(script, '"');
}

/* An expression that joins `lines`, an array of strings. */
static void append_lines(GString *script, const GPtrArray *lines)
{
    for (unsigned i = 0; i < lines->len; i++)
        append_string_literal(g_string_append(script, i ? " . \"\\n\" . " : ""), lines->pdata[i]);
}

/* ---- The data ---- */

static void append_point(GString *data, const Plot *plot, const struct point *point)
{
    g_string_append_printf(data, "%.9g\t%.9g\t%.9g\t%.9g", point->x, point->y, point->low,
                           point->high);
    if (PLOT_LAYOUTS[plot->kind].has_x_categories) {
        g_string_append_c(data, '\t');
        append_string_literal(data,
                              g_array_index(plot->x.ticks, struct tick, lround(point->x)).label);
    }
    g_string_append_c(data, '\n');
}

/* One empty line interrupts a curve, and two end a block. */
static void append_data_block(GString *data, const Plot *plot, const struct dataset *dataset)
{
    g_string_append(data, "# ");
    append_string_literal(data, dataset->name ? dataset->name : "");
    g_string_append_printf(data, ": x, y, low, high%s\n",
                           PLOT_LAYOUTS[plot->kind].has_x_categories ? ", category" : "");
    bool follows_point = false;
    for (unsigned i = 0; i < dataset->points->len; i++) {
        const struct point *point = &g_array_index(dataset->points, struct point, i);
        bool is_drawable = plot_can_draw_point(plot, dataset, point);
        if (is_drawable)
            append_point(data, plot, point);
        else if (follows_point)
            g_string_append_c(data, '\n');
        follows_point = is_drawable;
    }
    g_string_append(data, follows_point ? "\n\n" : "\n");
}

char *plot_generate_data(const Plot *plot)
{
    GString *data = g_string_new(NULL);
    for (unsigned i = 0; i < plot->datasets->len; i++)
        if (plot_can_draw_dataset(plot, plot->datasets->pdata[i]))
            append_data_block(data, plot, plot->datasets->pdata[i]);
    return g_string_free(data, false);
}

/* ---- The axes ---- */

static void append_ticks(GString *script, const char *axis_name, const GArray *ticks)
{
    g_string_append_printf(script, "set %stics nomirror out scale 0.5,0", axis_name);
    for (unsigned i = 0; i < ticks->len; i++) {
        const struct tick *tick = &g_array_index(ticks, struct tick, i);
        /* gnuplot treats a tick's label as a format string. */
        g_autoptr(GString) label = g_string_new(tick->label);
        g_string_replace(label, "%", "%%", 0);
        g_string_append(script, i ? ", " : " (");
        append_string_literal(script, label->str);
        g_string_append_printf(script, " %.9g", tick->position);
    }
    g_string_append(script, ticks->len ? ")\n" : " format '%g'\n");
}

static void append_axis(GString *script, const char *axis_name, const struct axis *axis)
{
    g_string_append_printf(script, "set %slabel ", axis_name);
    append_string_literal(script, axis->title ? axis->title : "");
    g_string_append_printf(script, "\nset %srange [%.9g:", axis_name, axis->min);
    g_string_append_printf(script, isnan(axis->max) ? "*]\n" : "%.9g]\n", axis->max);
    struct axis automatic = axis_create(NULL);
    if (axis->is_logarithmic) {
        g_string_append_printf(script, "set logscale %s\n", axis_name);
        if (axis->ticks->len == 0)
            axis_add_logarithmic_ticks(&automatic, axis->min, axis->max);
    }
    append_ticks(script, axis_name, axis->ticks->len ? axis->ticks : automatic.ticks);
    axis_clear(&automatic);
}

/* gnuplot truncates the label of a tick to 49 bytes, so ordinary labels name the rows instead. */
static void append_row_names(GString *script, const GArray *ticks)
{
    long max_length = 0;
    for (unsigned row = 0; row < ticks->len; row++) {
        const struct tick *tick = &g_array_index(ticks, struct tick, row);
        g_autoptr(GPtrArray) lines = wrap_lines(tick->label, MAX_ROW_NAME_LENGTH);
        for (unsigned i = 0; i < lines->len; i++)
            max_length = MAX(max_length, g_utf8_strlen(lines->pdata[i], -1));
        append_lines(g_string_append(script, "set label "), lines);
        g_string_append_printf(script, " at graph 0, first %.9g right offset -1,%g\n",
                               tick->position, (lines->len - 1) / 2.0);
    }
    /* The unit is the width of a digit, which is more than that of the average character. */
    g_string_append_printf(script, "set lmargin %g\n", 0.88 * (double)max_length + 4);
}

/* Draws an arrow from `point` to the limit of `axis` for each bound that is beyond it. */
static void append_clipping_arrows(GString *script, const struct dataset *dataset,
                                   const struct point *point, const struct axis *axis)
{
    bool is_horizontal = DATASET_CLAUSES[dataset->type].has_horizontal_error_bars;
    double value = is_horizontal ? point->x : point->y;
    if (!(value >= axis->min && value <= axis->error_bar_max))
        return;
    const double limits[] = {axis->min, axis->error_bar_max};
    const bool is_clipped[] = {point->low < axis->min, axis->error_bar_max < point->high};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (is_clipped[i])
            g_string_append_printf(script,
                                   "set arrow from %.9g,%.9g to %.9g,%.9g nofilled size screen "
                                   "0.018,28 fixed front linewidth 0.7 linecolor '%s'\n",
                                   point->x, point->y, is_horizontal ? limits[i] : point->x,
                                   is_horizontal ? point->y : limits[i],
                                   get_error_bar_style(dataset).color);
}

/* Defines x_extent() or y_extent(), by which the plot command omits the clipped half of an error
 * bar, and draws that half as an arrow instead. */
static void append_error_bar_clipping(GString *script, const Plot *plot, const struct axis *axis,
                                      bool is_x)
{
    g_string_append_printf(
        script, "%c_extent(value, bound) = bound < %.9g || bound > %.9g ? NaN : bound - value\n",
        is_x ? 'x' : 'y', axis->min, axis->error_bar_max);
    for (unsigned dataset_index = 0; dataset_index < plot->datasets->len; dataset_index++) {
        const struct dataset *dataset = plot->datasets->pdata[dataset_index];
        const struct dataset_clauses *clauses = &DATASET_CLAUSES[dataset->type];
        if (!clauses->error_bar_options || clauses->has_horizontal_error_bars != is_x)
            continue;
        for (unsigned i = 0; i < dataset->points->len; i++) {
            const struct point *point = &g_array_index(dataset->points, struct point, i);
            if (plot_can_draw_point(plot, dataset, point))
                append_clipping_arrows(script, dataset, point, axis);
        }
    }
}

static void append_axes(GString *script, const Plot *plot)
{
    enum { BORDER_BOTTOM = 1, BORDER_LEFT = 2, BORDER_RIGHT = 8 };
    const double category_margin = 0.6;
    const struct plot_layout *layout = &PLOT_LAYOUTS[plot->kind];
    struct axis x = plot->x;
    struct axis y = plot->y;
    struct axis y2 = plot->y2;
    if (layout->has_x_categories) {
        x.min = -category_margin;
        x.max = x.ticks->len - 1.0 + category_margin;
    }
    if (layout->has_y_categories) {
        y.min = y.ticks->len - 1.0 + category_margin;
        y.max = -category_margin;
    }
    y2.min = 0;
    axis_fit_range(&x, plot, true);
    axis_fit_range(&y, plot, false);
    append_axis(script, "x", &x);
    g_string_append(script, "set xtics offset 0,0.3\nset xlabel offset 0,0.6\n");
    /* The names of the rows may leave too little width for gnuplot's choice of ticks. */
    if (layout->has_y_categories && !x.is_logarithmic && x.ticks->len == 0)
        g_string_append_printf(script, "set xtics %.9g\n", axis_choose_tick_step(&x, 6));
    if (layout->has_y_categories) {
        g_string_append_printf(script, "set yrange [%.9g:%.9g]\nunset ytics\n", y.min, y.max);
        append_row_names(script, y.ticks);
    } else {
        append_axis(script, "y", &y);
    }
    if (y2.title)
        append_axis(script, "y2", &y2);
    g_string_append_printf(script,
                           "set border %d linecolor '#555555'\n"
                           "set grid %s linetype 1 linecolor '#e0e0e0'\n"
                           "set clip two\n",
                           BORDER_BOTTOM | BORDER_LEFT | (y2.title ? BORDER_RIGHT : 0),
                           layout->grid_options);
    append_error_bar_clipping(script, plot, &x, true);
    append_error_bar_clipping(script, plot, &y, false);
}

/* ---- The script ---- */

/* Positions the legend below the x axis. Returns `canvas` with room for both. */
static struct canvas append_legend(GString *script, const Plot *plot, struct canvas canvas)
{
    int entry_count = 0;
    long max_name_length = 0;
    for (unsigned i = 0; i < plot->datasets->len; i++) {
        const struct dataset *dataset = plot->datasets->pdata[i];
        if (dataset->name && plot_can_draw_dataset(plot, dataset)) {
            entry_count++;
            max_name_length = MAX(max_name_length, g_utf8_strlen(dataset->name, -1));
        }
    }
    long entry_width_px = max_name_length * LEGEND_CHARACTER_WIDTH_PX + LEGEND_SAMPLE_WIDTH_PX;
    int column_count = (int)MAX(canvas.width_px / entry_width_px, 1);
    int line_count = (entry_count + column_count - 1) / column_count;
    int bottom_margin_px = X_AXIS_HEIGHT_PX + line_count * LEGEND_LINE_HEIGHT_PX;
    canvas.height_px += bottom_margin_px;
    g_string_append_printf(
        script,
        "set bmargin at screen %.3f\n"
        "set key at screen 0.5,0.005 center bottom vertical maxrows %d Left reverse samplen 2\n",
        (double)bottom_margin_px / canvas.height_px, MAX(line_count, 1));
    return canvas;
}

static void append_title(GString *script, const Plot *plot, long max_line_length)
{
    if (!plot->title)
        return;
    g_autoptr(GPtrArray) lines = wrap_lines(plot->title, max_line_length);
    if (plot->subtitle)
        g_ptr_array_extend_and_steal(lines, wrap_lines(plot->subtitle, max_line_length));
    append_lines(g_string_append(script, "set title "), lines);
    g_string_append_c(script, '\n');
}

static void append_labels(GString *script, const Plot *plot, const char *options)
{
    g_string_append(script, "set style textbox opaque noborder margins 0.3,0\n");
    for (unsigned i = 0; i < plot->labels->len; i++) {
        const struct plot_label *label = &g_array_index(plot->labels, struct plot_label, i);
        g_string_append(script, "set label ");
        append_string_literal(script, label->text);
        g_string_append_printf(script, " at %.9g,%.9g %s\n", label->x, label->y, options);
    }
}

static void append_clause(GString *script, unsigned block_index, const char *clause,
                          struct plot_style style)
{
    enum { DASH_TYPE_COUNT = 5 };
    g_string_append_printf(script, "%s \\\n    data index %u using %s linecolor '%s' dashtype %d",
                           g_str_has_suffix(script->str, "\nplot") ? "" : ",", block_index, clause,
                           style.color, 1 + style.dash_index % DASH_TYPE_COUNT);
}

static void append_error_bars(GString *script, const struct dataset *dataset, unsigned block_index)
{
    enum { LOW_COLUMN = 3, HIGH_COLUMN = 4 };
    const struct dataset_clauses *clauses = &DATASET_CLAUSES[dataset->type];
    for (int column = LOW_COLUMN; column <= HIGH_COLUMN; column++) {
        g_autofree char *clause = g_strdup_printf(
            clauses->has_horizontal_error_bars ? "1:2:(x_extent($1, $%d)):(0) with vectors %s"
                                               : "1:2:(0):(y_extent($2, $%d)) with vectors %s",
            column, clauses->error_bar_options);
        append_clause(script, block_index, clause, get_error_bar_style(dataset));
        g_string_append(script, " title \"\"");
    }
}

static void append_main_clause(GString *script, const struct dataset *dataset, unsigned block_index)
{
    /* gnuplot's point types from 4 are pairs of a hollow and a filled marker. */
    enum { FIRST_POINT_TYPE = 4, MARKER_COUNT = 5 };
    const struct dataset_clauses *clauses = &DATASET_CLAUSES[dataset->type];
    struct plot_style style = dataset->style;
    g_autofree char *main_clause =
        g_strconcat(clauses->main, style.dash_index ? clauses->dashed_options : NULL, NULL);
    append_clause(script, block_index, main_clause, style);
    if (clauses->has_markers)
        g_string_append_printf(script, " pointtype %d pointsize 0.8",
                               FIRST_POINT_TYPE + 2 * (style.marker_index % MARKER_COUNT) +
                                   !style.dash_index);
    append_string_literal(g_string_append(script, " title "), dataset->name ? dataset->name : "");
}

static void append_dataset(GString *script, const struct dataset *dataset, unsigned block_index)
{
    const struct dataset_clauses *clauses = &DATASET_CLAUSES[dataset->type];
    if (clauses->main)
        append_main_clause(script, dataset, block_index);
    if (clauses->error_bar_options)
        append_error_bars(script, dataset, block_index);
}

static void append_plot_command(GString *script, const Plot *plot)
{
    if (plot->bar_width > 0)
        g_string_append_printf(script, "set boxwidth %.9g\n", plot->bar_width);
    g_string_append(script, "plot");
    for (unsigned i = 0, block_index = 0; i < plot->datasets->len; i++)
        if (plot_can_draw_dataset(plot, plot->datasets->pdata[i]))
            append_dataset(script, plot->datasets->pdata[i], block_index++);
    g_string_append_c(script, '\n');
}

/* It comes last, because it changes the layout. */
static void append_pdf_output(GString *script, const Plot *plot)
{
    const struct plot_layout *layout = &PLOT_LAYOUTS[plot->kind];
    struct canvas canvas = {PDF_WIDTH_PX, layout->compute_canvas(plot).height_px};
    if (!layout->has_y_categories)
        canvas.height_px = PDF_HEIGHT_PX + (plot->title ? PDF_TITLE_HEIGHT_PX : 0);
    canvas = append_legend(script, plot, canvas);
    append_title(script, plot, MAX_PDF_TITLE_LENGTH);
    if (layout->pdf_settings) {
        g_string_append_printf(script, "%sunset label\n", layout->pdf_settings);
        append_labels(script, plot, layout->pdf_label_options);
    }
    g_string_append_printf(script,
                           "set terminal pdfcairo size %.3fin,%.3fin noenhanced font 'Arial,10.5' "
                           "fontscale 0.5 linewidth 1.2 pointscale 0.6\n"
                           "set output './' . name . '.pdf'\nreplot\n",
                           (double)canvas.width_px / PDF_PX_PER_INCH,
                           (double)canvas.height_px / PDF_PX_PER_INCH);
}

char *plot_generate_script(const Plot *plot, const char *name, bool with_all_images)
{
    GString *script =
        g_string_new("# Run gnuplot on this file, in its directory, to draw it again.\n"
                     "set encoding utf8\nname = ");
    append_string_literal(script, name);
    /* Without "./", gnuplot would run a name that starts with < or | as a command. */
    g_string_append(script, "\ndata = './' . name . '.tsv'\n");
    const struct plot_layout *layout = &PLOT_LAYOUTS[plot->kind];
    struct canvas canvas = append_legend(script, plot, layout->compute_canvas(plot));
    g_string_append_printf(
        script,
        "set terminal svg size %d,%d noenhanced font 'Arial,14' background 'white'\n"
        "set output './' . name . '.svg'\n",
        canvas.width_px, canvas.height_px);
    append_title(script, plot, MAX_TITLE_LENGTH);
    append_axes(script, plot);
    append_labels(script, plot, layout->label_options);
    append_plot_command(script, plot);
    if (with_all_images) {
        g_string_append_printf(script,
                               "set terminal pngcairo size %d,%d noenhanced font 'Arial,10.5' "
                               "fontscale 2 linewidth 2 pointscale 2\n"
                               "set output './' . name . '.png'\nreplot\n",
                               2 * canvas.width_px, 2 * canvas.height_px);
        append_pdf_output(script, plot);
    }
    return g_string_free(script, false);
}
