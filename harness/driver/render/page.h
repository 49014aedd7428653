/* A document with its plots and its destination: standard output, or one self-contained file. One
 * thread at a time. */
#ifndef GCLAB_RENDER_PAGE_H
#define GCLAB_RENDER_PAGE_H

#include "render/destination.h"
#include "render/plot.h"

typedef struct {
    Document *document;
    enum markup markup; /* in which the document will be rendered */
    /* Private. */
    struct destination destination;
    char *title;
    char *plot_directory;   /* temporary unless `destination.plots` is set; NULL without plots */
    GPtrArray *plot_stems;  /* each plot's path without an extension */
    GPtrArray *plot_blocks; /* in the same order; NULL for a plot that could not be saved */
    unsigned max_block_count;
    GError *error; /* the first failure to save a plot */
} Page;

/* Refuses to replace a file that is not a page. `title` becomes the first heading. */
Page *page_open(const struct destination *destination, const char *title, GError **error);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

/* If false, page_add_plot() discards its plot, so the caller need not build one. */
static inline bool page_has_plot_output(const Page *page)
{
    return page->plot_directory != NULL;
}

static inline size_t page_get_plot_count(const Page *page)
{
    return page->plot_stems->len;
}

/* Takes ownership of `plot`, and omits it if it has no points. Consecutive plots are laid out side
 * by side. The caption also names the plot's files. */
void page_add_plot(Page *page, Plot *plot, const char *caption_format, ...) G_GNUC_PRINTF(3, 4);

/* The output will omit all blocks after the first `block_count`. Their plots are still saved. */
static inline void page_limit_blocks(Page *page, unsigned block_count)
{
    page->max_block_count = block_count;
}

/* Draws the plots, and prints or saves the page. If a plot could not be saved, it does so with the
 * others, and then fails. */
bool page_finish(Page *page, GError **error);

#endif
