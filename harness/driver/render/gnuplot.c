#include "render/gnuplot.h"

#include "machine/process.h"
#include "render/plot_script.h"
#include "util/clock.h"
#include "util/diagnostics.h"

bool gnuplot_is_installed(void)
{
    g_autofree char *executable = g_find_program_in_path("gnuplot");
    return executable != NULL;
}

static bool write_plot_file(const char *stem, const char *extension, const char *contents,
                            GError **error)
{
    g_autofree char *path = g_strconcat(stem, extension, NULL);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents(path, contents, -1, &cause) ||
           fail_run(error, "cannot save a plot: %s; free disk space or choose another directory",
                    cause->message);
}

bool gnuplot_save_plot(const Plot *plot, const char *stem, bool with_all_images, GError **error)
{
    g_autofree char *name = g_path_get_basename(stem);
    g_autofree char *data = plot_generate_data(plot);
    g_autofree char *script = plot_generate_script(plot, name, with_all_images);
    return write_plot_file(stem, ".tsv", data, error) &&
           write_plot_file(stem, ".gnuplot", script, error);
}

/* gnuplot exits at its first error, so each plot has a process of its own. */
bool gnuplot_run_script(const char *stem)
{
    g_autofree char *executable = g_find_program_in_path("gnuplot");
    g_autofree char *directory = g_path_get_dirname(stem);
    g_autofree char *name = g_path_get_basename(stem);
    g_autofree char *script_path = g_strconcat("./", name, ".gnuplot", NULL);
    const char *argv[] = {executable, "--default-settings", script_path, NULL};
    struct process_setup setup = {.timeout_ns = NS_PER_MINUTE, .working_directory = directory};
    g_autoptr(Process) process = process_run(argv, &setup);
    if (process_has_succeeded(process))
        return true;
    g_autofree char *failure = process_describe_failure(process);
    print_notice("gnuplot could not draw the plot %s: %s", name, failure);
    return false;
}

static bool is_stem_in_use(const char *stem)
{
    static const char *const EXTENSIONS[] = {".gnuplot", ".tsv", ".svg", ".png", ".pdf"};
    for (size_t i = 0; i < G_N_ELEMENTS(EXTENSIONS); i++) {
        g_autofree char *path = g_strconcat(stem, EXTENSIONS[i], NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

static char *find_unused_stem(const char *base_stem)
{
    GString *stem = g_string_new(base_stem);
    for (unsigned suffix = 2; is_stem_in_use(stem->str); suffix++)
        g_string_printf(stem, "%s-%u", base_stem, suffix);
    return g_string_free(stem, false);
}

bool gnuplot_draw_standalone(const Plot *plot, const char *stem, GError **error)
{
    g_autofree char *unused_stem = find_unused_stem(stem);
    if (!gnuplot_save_plot(plot, unused_stem, true, error))
        return false;
    /* A missing image is no error, because the table and the records are the result. */
    if (!gnuplot_is_installed())
        print_notice("no chart was drawn, because gnuplot is missing; " GNUPLOT_INSTALL
                     " and run it on %s.gnuplot in that directory",
                     unused_stem);
    else if (gnuplot_run_script(unused_stem))
        print_notice("the chart is in %s.svg, .png and .pdf", unused_stem);
    return true;
}
