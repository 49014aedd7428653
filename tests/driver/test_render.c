/* Documents in each markup, and the scripts and data of plots. */
#include "render/gnuplot.h"
#include "render/grouped_bars.h"
#include "render/markup.h"
#include "render/page.h"
#include "sandbox.h"
#include "util/strings.h"

#include <string.h>

/* Has a block of each type, with characters that are special in some markup. */
static char *render_sample(enum markup markup)
{
    static const struct table_column COLUMNS[] = {{"name", ALIGN_LEFT}, {"max\nms", ALIGN_RIGHT}};
    g_autoptr(Document) document = document_new();
    document_add_heading(document, 2, "a<b");
    document_add_paragraph(document, "x*\033y");
    g_autoptr(GPtrArray) items = strings_new();
    document_add_list(document, items);
    strings_add_printf(items, "one");
    document_add_list(document, items);
    document_add_code(document, "|&|\n\nend\n");
    document_add_plot(document, "not drawn");
    document_add_plot(document, "p&q")->plot_image = g_bytes_new_static("svg", 3);
    document_begin_collapsible(document, "more");
    Table *table = table_new(COLUMNS, G_N_ELEMENTS(COLUMNS));
    TABLE_ADD_ROW(table, "é|", "12.5");
    TABLE_ADD_ROW(table, "serial", "");
    document_add_table(document, table);
    document_end_collapsible(document);
    document_add_paragraph(document, "last");
    return document_render(document, markup);
}

static void text_aligns_tables_and_drops_control_characters(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = render_sample(MARKUP_TEXT);
    assert_string_equal(output, "a<b\n\nx* y\n\n- one\n\n    |&|\n\n    end\n"
                                "         max\n"
                                "name      ms\n"
                                "é|      12.5\n"
                                "serial     -\n"
                                "\nlast\n");
}

static void markdown_escapes_text_except_in_code(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = render_sample(MARKUP_MARKDOWN);
    assert_string_equal(output, "## a\\<b\n\nx\\* y\n\n- one\n\n    |&|\n\n    end\n"
                                "\n<details><summary>more</summary>\n\n"
                                "| name | max ms |\n"
                                "|---|--:|\n"
                                "| é\\| | 12.5 |\n"
                                "| serial | - |\n"
                                "\n</details>\n\nlast\n");
}

static void html_escapes_text_and_embeds_drawn_plots(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = render_sample(MARKUP_HTML);
    assert_contains(output, "<h2>a&lt;b</h2>\n");
    assert_contains(output,
                    "<pre>|&amp;|\n\nend\n</pre>\n<figure><figcaption>p&amp;q</figcaption>"
                    "<img alt=\"p&amp;q\" src=\"data:image/svg+xml;base64,c3Zn\"></figure>");
    assert_contains(output, "<tr><td class=\"left\">serial</td><td>-</td></tr>\n</table></div>\n"
                            "\n</details>\n\n<p>last</p>\n");
}

static void latex_escapes_every_special_character(void **state G_GNUC_UNUSED)
{
    g_autoptr(Document) document = document_new();
    document_add_paragraph(document, "%s", "\\x{$&#%_^~}<|>[--±é中\n\xc3");
    g_autofree char *output = document_render(document, MARKUP_LATEX);
    assert_contains(output, " \\textbackslash{}x\\{\\$\\&\\#\\%\\_\\textasciicircum{}"
                            "\\textasciitilde{}\\}\\textless{}\\textbar{}\\textgreater{}{[}-{}-"
                            "$\\pm$é{[}U+4E2D{]} {[}U+FFFD{]}\\par");
}

static void long_latex_table_continues_in_another(void **state G_GNUC_UNUSED)
{
    g_autoptr(Document) document = document_new();
    Table *table = table_new(&(struct table_column){"name", ALIGN_LEFT}, 1);
    for (int row = 1; row <= 41; row++)
        table_add_entry(table, text_printf("%d", row).text);
    document_add_table(document, table);
    g_autofree char *output = document_render(document, MARKUP_LATEX);
    assert_contains(output, "\n40 \\\\\n\\bottomrule\n");
    assert_contains(output, "\\toprule\nname \\\\\n\\midrule\n41 \\\\\n\\bottomrule\n");
}

static void html_is_not_selectable_by_name(void **state G_GNUC_UNUSED)
{
    enum markup markup = MARKUP_TEXT;
    assert_true(markup_find("markdown", &markup));
    assert_int_equal(markup, MARKUP_MARKDOWN);
    assert_false(markup_find("html", &markup));
    g_autofree char *names = markup_join_names(" or ");
    assert_string_equal(names, "text or markdown");
}

static void undrawable_points_interrupt_a_curve(void **state G_GNUC_UNUSED)
{
    static const double Y_VALUES[] = {1, 0, NAN, 4};
    g_autoptr(Plot) plot = plot_new("x", "y");
    plot->y.is_logarithmic = true;
    plot_add_dataset(plot, "empty", DATASET_LINE, GRAY_PLOT_STYLE);
    struct dataset *curve = plot_add_dataset(plot, "curve", DATASET_LINE, GRAY_PLOT_STYLE);
    for (size_t i = 0; i < G_N_ELEMENTS(Y_VALUES); i++)
        dataset_add_point(curve, (struct point){(double)i, Y_VALUES[i], NAN, NAN});
    assert_true(gnuplot_save_plot(plot, "plot", false, NULL));
    assert_string_equal(read_file("plot.tsv"),
                        "# \"curve\": x, y, low, high\n0\t1\tnan\tnan\n\n3\t4\tnan\tnan\n\n\n");
    const char *script = read_file("plot.gnuplot");
    assert_matches(script, "data index 0 .* title \"curve\"$");
    assert_null(strstr(script, "empty"));
}

static void draw_bar_group(struct bar_group group)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof group);
    g_array_append_val(groups, group);
    struct grouped_bars bars = {"title", "subtitle", "rate", {"first", "second", "third"}, groups};
    g_autoptr(Plot) plot = grouped_bars_build_plot(&bars);
    assert_true(gnuplot_draw_standalone(plot, "bars", NULL));
}

static void bar_data_has_intervals_and_group_names(void **state G_GNUC_UNUSED)
{
    hide_java_and_gnuplot();
    draw_bar_group((struct bar_group){
        {"g1"}, {{2, 1.5, 2.75, {"2"}}, {NAN, NAN, NAN, {""}}, {1, NAN, NAN, {"1"}}}});
    assert_string_equal(read_file("bars.tsv"), "# \"first\": x, y, low, high, category\n"
                                               "-0.21\t2\t1.5\t2.75\t\"g1\"\n\n\n"
                                               "# \"third\": x, y, low, high, category\n"
                                               "0.21\t1\tnan\tnan\t\"g1\"\n\n\n");
}

static void clipped_error_bar_is_an_arrow_below_its_label(void **state G_GNUC_UNUSED)
{
    hide_java_and_gnuplot();
    draw_bar_group((struct bar_group){{"g1"}, {{4, 3, 90, {"wide"}}, {2, 1, 3, {"narrow"}}}});
    const char *script = read_file("bars.gnuplot");
    assert_contains(script, "y_extent(value, bound) = bound < 0 || bound > 5 ? NaN");
    assert_contains(script, "set arrow from -0.21,4 to -0.21,5 ");
    assert_contains(script, "set label \"wide\" at -0.21,5 ");
    assert_null(strstr(script, "set arrow from 0.21"));
    assert_contains(script, "set label \"narrow\" at 0.21,3 ");
}

static void bound_below_a_logarithmic_axis_is_an_arrow(void **state G_GNUC_UNUSED)
{
    g_autoptr(Plot) plot = plot_new("x", "y");
    plot->y.is_logarithmic = true;
    plot->y.min = 0.5;
    dataset_add_point(plot_add_dataset(plot, NULL, DATASET_POINTS, GRAY_PLOT_STYLE),
                      (struct point){1, 2, -3, 2.1});
    assert_true(gnuplot_save_plot(plot, "plot", false, NULL));
    assert_contains(read_file("plot.gnuplot"), "set arrow from 1,2 to 1,0.5 ");
}

static void long_name_of_a_row_is_wrapped(void **state G_GNUC_UNUSED)
{
    g_autoptr(Plot) plot = plot_new("x", NULL);
    plot->kind = PLOT_ROWS;
    axis_add_tick(&plot->y, "g1 -XX:InitiatingHeapOccupancyPercent=45", 0);
    dataset_add_point(plot_add_dataset(plot, NULL, DATASET_HORIZONTAL_BARS, GRAY_PLOT_STYLE),
                      (struct point){1, 0, 0, 1});
    assert_true(gnuplot_save_plot(plot, "plot", false, NULL));
    assert_contains(read_file("plot.gnuplot"),
                    "set label \"g1\" . \"\\n\" . \"-XX:InitiatingHeapOccupancyPer\" . \"\\n\" . "
                    "\"cent=45\" at graph 0, first 0");
}

static void chart_without_any_value_shows_its_labels(void **state G_GNUC_UNUSED)
{
    if (!gnuplot_is_installed())
        skip();
    draw_bar_group((struct bar_group){{"g1"}, {{NAN, NAN, NAN, {"failed"}}}});
    assert_contains(read_file("bars.svg"), "failed");
    assert_contains(read_file("bars.svg"), "first");
    assert_contains(read_file("bars.png"), "PNG");
    assert_contains(read_file("bars.pdf"), "%PDF");
}

static Plot *build_two_point_plot(double first_y, double second_y)
{
    Plot *plot = plot_new("x", "y");
    struct dataset *dataset = plot_add_dataset(plot, "points", DATASET_POINTS, GRAY_PLOT_STYLE);
    dataset_add_point(dataset, (struct point){0, first_y, NAN, NAN});
    dataset_add_point(dataset, (struct point){0, second_y, NAN, NAN});
    return plot;
}

static void plots_without_spread_are_drawn(void **state G_GNUC_UNUSED)
{
    if (!gnuplot_is_installed())
        skip();
    g_autoptr(Plot) rounded = build_two_point_plot(37.1, nextafter(37.1, 38));
    g_autoptr(Plot) zero = build_two_point_plot(0, 0);
    zero->x.min = zero->x.max = 0;
    assert_true(gnuplot_save_plot(rounded, "rounded", false, NULL));
    assert_true(gnuplot_run_script("rounded"));
    assert_true(gnuplot_save_plot(zero, "zero", false, NULL));
    assert_true(gnuplot_run_script("zero"));
}

static void failed_plot_leaves_the_others_on_the_page(void **state G_GNUC_UNUSED)
{
    if (!gnuplot_is_installed())
        skip();
    g_autoptr(Page) page = page_open(&(struct destination){.out = "page.html"}, "title", NULL);
    page_add_plot(page, build_two_point_plot(1, 2), "first");
    Plot *invalid = build_two_point_plot(1, 2);
    ((struct dataset *)invalid->datasets->pdata[0])->style.color = "no such color";
    page_add_plot(page, invalid, "second");
    page_add_plot(page, build_two_point_plot(1, 2), "third");
    assert_true(page_finish(page, NULL));
    const char *html = read_file("page.html");
    assert_contains(html, "<img alt=\"first\"");
    assert_null(strstr(html, "<img alt=\"second\""));
    assert_contains(html, "<img alt=\"third\"");
}

static void unsaved_plot_leaves_the_others_on_the_page(void **state G_GNUC_UNUSED)
{
    if (!gnuplot_is_installed())
        skip();
    write_file("plots/01-first.tsv/file", "");
    g_autoptr(Page) page =
        page_open(&(struct destination){.out = "page.html", .plots = "plots"}, "title", NULL);
    page_add_plot(page, build_two_point_plot(1, 2), "first");
    page_add_plot(page, build_two_point_plot(1, 2), "second");
    g_autoptr(GError) error = NULL;
    assert_false(page_finish(page, &error));
    assert_contains(error->message, "cannot save a plot");
    assert_contains(read_file("page.html"), "<img alt=\"second\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_aligns_tables_and_drops_control_characters),
        cmocka_unit_test(markdown_escapes_text_except_in_code),
        cmocka_unit_test(html_escapes_text_and_embeds_drawn_plots),
        cmocka_unit_test(latex_escapes_every_special_character),
        cmocka_unit_test(long_latex_table_continues_in_another),
        cmocka_unit_test(html_is_not_selectable_by_name),
        sandbox_test(undrawable_points_interrupt_a_curve),
        sandbox_test(bar_data_has_intervals_and_group_names),
        sandbox_test(clipped_error_bar_is_an_arrow_below_its_label),
        sandbox_test(bound_below_a_logarithmic_axis_is_an_arrow),
        sandbox_test(long_name_of_a_row_is_wrapped),
        sandbox_test(chart_without_any_value_shows_its_labels),
        sandbox_test(plots_without_spread_are_drawn),
        sandbox_test(failed_plot_leaves_the_others_on_the_page),
        sandbox_test(unsaved_plot_leaves_the_others_on_the_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
