#include "render/page.h"

#include "machine/process.h"
#include "render/gnuplot.h"
#include "render/markup_writer.h"
#include "util/diagnostics.h"
#include "util/strings.h"
#include "util/temporary_directory.h"

#include <errno.h>
#include <limits.h>

static bool create_plot_directory(Page *page, GError **error)
{
    const char *directory = page->destination.plots;
    if (directory) {
        page->plot_directory = g_strdup(directory);
        return g_mkdir_with_parents(directory, 0777) == 0 ||
               fail_usage(error, "--plots %s: %s; name a directory that you can write to",
                          directory, g_strerror(errno));
    }
    if (!markup_get_writer(page->markup)->write_plot)
        return true;
    page->plot_directory = temporary_directory_create(error);
    return page->plot_directory != NULL;
}

Page *page_open(const struct destination *destination, const char *title, GError **error)
{
    const struct output_format *format = destination_choose_format(destination, error);
    /* Plain text has no signature but its title. */
    g_autofree char *title_line = g_strconcat(title, "\n", NULL);
    if (!format || !destination_check_replaceable(destination, title_line, error))
        return NULL;
    g_assert(format->syntax == SYNTAX_MARKUP);
    g_autoptr(Page) page = g_new(Page, 1);
    *page = (Page){.document = document_new(),
                   .markup = format->markup,
                   .destination = *destination,
                   .title = g_strdup(title),
                   .plot_stems = strings_new(),
                   .plot_blocks = g_ptr_array_new(),
                   .max_block_count = UINT_MAX};
    if (!create_plot_directory(page, error))
        return NULL;
    document_add_heading(page->document, 1, "%s", title);
    return g_steal_pointer(&page);
}

void page_free(Page *page)
{
    if (page->plot_directory && !page->destination.plots)
        temporary_directory_remove(page->plot_directory);
    document_free(page->document);
    g_clear_error(&page->error);
    g_ptr_array_unref(page->plot_stems);
    g_ptr_array_unref(page->plot_blocks);
    g_free(page->title);
    g_free(page->plot_directory);
    g_free(page);
}

/* "DIRECTORY/03-throughput-cache". */
static char *build_plot_stem(const Page *page, const char *caption)
{
    enum { MAX_NAME_BYTES = 60 };
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%02zu-", page_get_plot_count(page) + 1);
    for (; *caption && name->len < MAX_NAME_BYTES; caption++)
        if (g_ascii_isalnum(*caption) || !g_str_has_suffix(name->str, "-"))
            g_string_append_c(name, g_ascii_isalnum(*caption) ? g_ascii_tolower(*caption) : '-');
    g_string_truncate(name, name->len - g_str_has_suffix(name->str, "-"));
    return g_build_filename(page->plot_directory, name->str, NULL);
}

void page_add_plot(Page *page, Plot *plot, const char *caption_format, ...)
{
    g_autoptr(Plot) owned_plot = plot;
    if (!page_has_plot_output(page) || !plot_has_points(owned_plot))
        return;
    va_list arguments;
    va_start(arguments, caption_format);
    g_autofree char *caption = g_strdup_vprintf(caption_format, arguments);
    va_end(arguments);
    g_autofree char *stem = build_plot_stem(page, caption);
    bool is_saved = gnuplot_save_plot(owned_plot, stem, page->destination.plots != NULL,
                                      page->error ? NULL : &page->error);
    g_ptr_array_add(page->plot_stems, g_steal_pointer(&stem));
    g_ptr_array_add(page->plot_blocks,
                    is_saved ? document_add_plot(page->document, caption) : NULL);
}

static void attach_plot_files(Page *page, struct block *block, const char *stem)
{
    block->plot_stem = g_strdup(stem);
    const char *extension = markup_get_writer(page->markup)->plot_extension;
    if (!extension)
        return;
    g_autofree char *path = g_strconcat(stem, extension, NULL);
    char *contents = NULL;
    size_t byte_count = 0;
    if (g_file_get_contents(path, &contents, &byte_count, page->error ? NULL : &page->error))
        block->plot_image = g_bytes_new_take(contents, byte_count);
}

/* A missing or failing gnuplot is no error, because the tables are still of use. Returns
 * false if it was interrupted. */
static bool draw_plots(Page *page)
{
    if (page_get_plot_count(page) == 0)
        return true;
    if (!gnuplot_is_installed()) {
        print_notice("no plots were drawn, because gnuplot is missing; " GNUPLOT_INSTALL);
        return true;
    }
    for (unsigned i = 0; i < page->plot_stems->len; i++) {
        const char *stem = page->plot_stems->pdata[i];
        struct block *block = page->plot_blocks->pdata[i];
        if (block && gnuplot_run_script(stem))
            attach_plot_files(page, block, stem);
        if (get_interrupt_signal())
            return false;
    }
    return true;
}

static GString *render_page(const Page *page)
{
    const struct markup_writer *writer = markup_get_writer(page->markup);
    GString *contents = g_string_new(NULL);
    markup_write_blocks(writer, contents, page->document);
    if (!page->destination.out && !writer->write_file_header)
        return contents;
    g_autoptr(GString) header = g_string_new(writer->file_signature);
    if (writer->write_file_header)
        writer->write_file_header(header, page->title);
    return g_string_prepend(contents, header->str);
}

bool page_finish(Page *page, GError **error)
{
    if (!draw_plots(page))
        return false;
    if (page->destination.plots)
        print_notice("the plots, with their data and scripts, are in %s", page->plot_directory);
    if (page->document->blocks->len > page->max_block_count)
        g_ptr_array_set_size(page->document->blocks, (int)page->max_block_count);
    g_autoptr(GString) contents = render_page(page);
    if (!destination_write(&page->destination, contents, "page", error))
        return false;
    if (!page->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&page->error));
    return false;
}
