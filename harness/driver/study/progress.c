#include "study/progress.h"

#include "util/clock.h"
#include "util/diagnostics.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static struct text format_time_until(int64_t end_ns)
{
    return format_duration(MAX(end_ns - get_monotonic_ns(), 0));
}

static struct text format_time_left(const struct progress *progress)
{
    if (progress->is_open_ended && progress->deadline_ns > progress->step_start_ns)
        return text_printf(" at most %s left", format_time_until(progress->deadline_ns).text);
    int64_t finished_count = (int64_t)progress->finished_step_count;
    if (finished_count == 0 || progress->is_open_ended)
        return NO_TEXT;
    int64_t step_ns = (progress->step_start_ns - progress->start_ns) / finished_count;
    int64_t end_ns =
        progress->step_start_ns + step_ns * ((int64_t)progress->step_count - finished_count);
    return text_printf(" %s left", format_time_until(end_ns).text);
}

static int get_terminal_width(void)
{
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    return size.ws_col ? size.ws_col : 80;
}

/* A line that wraps could not be erased, so it is truncated. */
static void draw_line(struct text line)
{
    fprintf(stderr, ERASE_LINE "%.*s", get_terminal_width() - 1, line.text);
}

void progress_clear_line(void)
{
    if (stderr_is_terminal())
        fputs(ERASE_LINE, stderr);
}

void progress_redraw(void *data)
{
    static const char BAR[] = "####################";
    const struct progress *progress = data;
    if (progress->batch_unit || !stderr_is_terminal())
        return;
    int width = sizeof BAR - 1;
    int filled_width = (int)(width * progress->finished_step_count / progress->step_count);
    draw_line(text_printf("[%-*.*s] %zu/%zu%s  %s", width, filled_width, BAR,
                          progress->finished_step_count, progress->step_count,
                          format_time_left(progress).text, progress->step_name.text));
}

void progress_set_remaining_steps(struct progress *progress, size_t step_count)
{
    progress->step_count = progress->finished_step_count + step_count;
}

void progress_begin_batch(struct progress *progress)
{
    enum { BATCHES_PER_LINE = 100 };
    size_t finished_count = progress->batch_count++;
    if (!progress->batch_unit)
        return;
    struct text time_left =
        progress->deadline_ns
            ? text_printf(", at most %s left", format_time_until(progress->deadline_ns).text)
            : NO_TEXT;
    struct text line =
        text_printf("%zu %s%s", finished_count, progress->batch_unit, time_left.text);
    if (stderr_is_terminal())
        draw_line(line);
    else if (finished_count > 0 && finished_count % BATCHES_PER_LINE == 0)
        fprintf(stderr, "%s\n", line.text);
}

void progress_begin_step(struct progress *progress, struct text step_name)
{
    progress->step_name = step_name;
    progress->step_start_ns = get_monotonic_ns();
    if (progress->finished_step_count == 0)
        progress->start_ns = progress->step_start_ns;
    progress_redraw(progress);
}

void progress_end_step(struct progress *progress, const char *outcome)
{
    progress->finished_step_count++;
    if (progress->batch_unit)
        return;
    progress_clear_line();
    if (!stderr_is_terminal())
        fprintf(stderr, "[%zu/%zu] %s: %s\n", progress->finished_step_count, progress->step_count,
                progress->step_name.text, outcome);
}
