#include "gclog/unified_log.h"

#include "gclog/log_reader.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Events */

static struct label extract_label(const char *text)
{
    size_t length = 0;
    while (text[length] && !(text[length] == ' ' && g_ascii_isdigit(text[length + 1])))
        length++;
    struct label label;
    g_strlcpy(label.text, text, MIN(length + 1, sizeof label.text));
    return label;
}

/* In older JDKs, Serial and CMS log a full collection nested in the young one that it replaced. */
static bool is_superseded_by_full(const struct log_reader *reader, const struct log_line *line)
{
    return line->id + 1 == reader->last_full_id && g_str_has_prefix(line->text, "Pause Young");
}

static void emit_collection(const struct log_reader *reader, const struct log_line *line,
                            enum log_collection collection)
{
    struct label label = extract_label(line->text);
    /* Only ZGC has a line for a whole cycle; the others are counted by one of their steps. */
    if (collection == LOG_CONCURRENT && !strstr(label.text, "Collection ("))
        label = (struct label){"Concurrent cycle"};
    /* Shenandoah gives the cause on an earlier line. */
    if (collection == LOG_FULL && !strchr(label.text, '(') && *reader->trigger.text)
        g_snprintf(label.text, sizeof label.text, "%.40s (%.80s)", extract_label(line->text).text,
                   reader->trigger.text);
    emit_event(reader, line,
               (struct log_event){.kind = LOG_COLLECTION,
                                  .name = label.text,
                                  .collection = collection,
                                  .duration_ns = is_valid_quantity(parse_trailing_duration_ns(line))
                                                     ? llround(parse_trailing_duration_ns(line))
                                                     : 0,
                                  .is_superseded = is_superseded_by_full(reader, line)});
}

/* Parses "35M->3M(64M)", or ZGC's "66M(52%)->78M(61%)". */
static void emit_occupancy(const struct log_reader *reader, const struct log_line *line,
                           double period_ns)
{
    const char *sizes = strstr(line->text, "->");
    while (sizes && sizes > line->text && sizes[-1] != ' ')
        sizes--;
    if (!sizes || line->id == NO_ID)
        return;
    double before_bytes = parse_size_bytes(sizes);
    double bytes = parse_size_bytes(skip_past(sizes, "->"));
    double capacity_bytes = parse_size_bytes(skip_past(skip_past(sizes, "->"), "("));
    if (is_valid_quantity(before_bytes) && is_valid_quantity(bytes) && is_valid_quantity(period_ns))
        emit_event(reader, line,
                   (struct log_event){.kind = LOG_OCCUPANCY,
                                      .period_ns = llround(period_ns),
                                      .bytes = (uint64_t)bytes,
                                      .before_bytes = (uint64_t)before_bytes,
                                      .capacity_bytes = is_valid_quantity(capacity_bytes)
                                                            ? (uint64_t)capacity_bytes
                                                            : 0,
                                      .is_first_collection = line->id <= 1,
                                      .is_concurrent = !g_str_has_prefix(line->text, "Pause "),
                                      .is_superseded = is_superseded_by_full(reader, line)});
}

/* Pauses */

/* For a pause without a safepoint's line, because safepoints are not logged or the log is
 * truncated. */
static void emit_oldest_pause(struct log_reader *reader)
{
    struct log_event event = {.kind = LOG_PAUSE,
                              .name = reader->pending_pauses[0].label.text,
                              .end_ns = reader->pending_pauses[0].end_ns,
                              .duration_ns = reader->pending_pauses[0].duration_ns,
                              .to_safepoint_ns = LOG_NO_TIME};
    reader->listener(&event, reader->data);
    memmove(reader->pending_pauses, reader->pending_pauses + 1,
            --reader->pending_pause_count * sizeof *reader->pending_pauses);
}

static void add_pending_pause(struct log_reader *reader, struct pending_pause pause)
{
    /* A superseded young collection's duration includes the full one: see is_superseded_by_full().
     */
    const struct pending_pause *last =
        reader->pending_pauses + MAX(reader->pending_pause_count - 1, 0);
    if (reader->pending_pause_count && last->is_full && last->id == pause.id + 1) {
        pause.label = last->label;
        reader->pending_pause_count--;
    }
    if (reader->pending_pause_count == MAX_PENDING_PAUSES)
        emit_oldest_pause(reader);
    reader->pending_pauses[reader->pending_pause_count++] = pause;
}

/* The old generation's growth is not promotion if a full collection replaced the young one. */
static void emit_promotion(const struct log_reader *reader, const struct log_line *line)
{
    double bytes = reader->old_growth_bytes;
    if (line->id == reader->old_growth_id && line->id + 1 != reader->last_full_id &&
        is_valid_quantity(bytes) && bytes >= 0)
        emit_event(reader, line,
                   (struct log_event){.kind = LOG_PROMOTION, .bytes = (uint64_t)bytes});
}

static void read_pause(struct log_reader *reader, const struct log_line *line)
{
    double duration_ns = parse_trailing_duration_ns(line);
    if (line->id == NO_ID || !is_valid_quantity(duration_ns))
        return;
    const char *name = skip_past(line->text, "Pause ");
    bool is_full = g_str_has_prefix(name, "Full");
    add_pending_pause(reader, (struct pending_pause){line->time_ns, llround(duration_ns), line->id,
                                                     is_full, extract_label(line->text)});

    if (g_str_has_prefix(name, "Young"))
        emit_collection(reader, line, strstr(name, "(Mixed)") ? LOG_MIXED : LOG_YOUNG);
    else if (is_full || g_str_has_prefix(name, "Degenerated"))
        emit_collection(reader, line, LOG_FULL);
    else if (g_str_has_prefix(name, "Cleanup"))
        emit_collection(reader, line, LOG_CONCURRENT);
    if (is_full) {
        emit_size(reader, line, LOG_LIVE_SIZE, parse_size_bytes(skip_past(name, "->")));
        reader->last_full_id = line->id;
    } else if (g_str_has_prefix(name, "Mark Start")) {
        reader->mark_start_ns = line->time_ns;
    } else {
        emit_promotion(reader, line);
    }
}

/* A safepoint is the collector's pause if the collector logged one inside it. */
static void end_safepoint(struct log_reader *reader, const struct log_line *line,
                          double duration_ns, double to_safepoint_ns)
{
    if (!reader->pending_pause_count || !is_valid_quantity(duration_ns))
        return;
    const struct pending_pause *last = &reader->pending_pauses[reader->pending_pause_count - 1];
    reader->pending_pause_count = 0;
    emit_event(reader, line,
               (struct log_event){.kind = LOG_PAUSE,
                                  .name = last->label.text,
                                  .duration_ns = llround(duration_ns),
                                  .to_safepoint_ns = is_valid_quantity(to_safepoint_ns)
                                                         ? llround(to_safepoint_ns)
                                                         : LOG_NO_TIME});
}

static void read_safepoint(struct log_reader *reader, const struct log_line *line)
{
    end_safepoint(reader, line, parse_quantity(skip_past(line->text, "Total: "), " ns"),
                  parse_quantity(skip_past(line->text, "Reaching safepoint: "), " ns"));
}

static void read_jdk11_safepoint(struct log_reader *reader, const struct log_line *line)
{
    end_safepoint(reader, line,
                  parse_quantity(skip_past(line->text, "stopped: "), " seconds") * 1e9,
                  parse_quantity(skip_past(line->text, "took: "), " seconds") * 1e9);
}

/* Stalls */

static void read_stall(struct log_reader *reader, const struct log_line *line)
{
    if (!is_valid_quantity(parse_trailing_duration_ns(line)))
        return;
    /* The thread's name is in parentheses, and may contain any character. */
    const char *start = skip_past(line->text, " (");
    const char *end = strrchr(start, ')');
    g_autofree char *thread_name = g_strndup(start, end ? (size_t)(end - start) : 0);
    g_autofree char *name = g_strndup(line->text, strcspn(line->text, "(0123456789"));
    emit_event(reader, line,
               (struct log_event){.kind = LOG_STALL,
                                  .name = g_strchomp(name),
                                  .thread_name = thread_name,
                                  .duration_ns = llround(parse_trailing_duration_ns(line))});
}

static void emit_stalls_enabled(struct log_reader *reader, const struct log_line *line)
{
    emit_event(reader, line, (struct log_event){.kind = LOG_STALLS_ENABLED});
}

/* "Pause Init Mark (G)   161 us" is a cycle's gross pause time, in the table of the tags gc+stats.
 */
static void read_cycle_statistics(struct log_reader *reader, const struct log_line *line)
{
    const char *value = skip_past(line->text, " (G) ");
    if (is_valid_quantity(parse_quantity(value + strspn(value, " "), " us")))
        emit_event(reader, line, (struct log_event){.kind = LOG_CYCLE_STATISTICS});
}

/* "9 of 38 ms ( 25.0%): mutator-0" is the total of Shenandoah's pacing of that thread in one cycle.
 * The rows of totals have their names in angle brackets. */
static void read_pacing(struct log_reader *reader, const struct log_line *line)
{
    double duration_ns = parse_quantity(line->text, " of ") * 1e6;
    const char *thread_name = skip_past(line->text, "%): ");
    const char *period = skip_past(line->text, " of ");
    double period_ns = parse_quantity(period + strspn(period, " "), " ms") * 1e6;
    if (is_valid_quantity(duration_ns) && is_valid_quantity(period_ns) && duration_ns > 0 &&
        *thread_name && *thread_name != '<')
        emit_event(reader, line,
                   (struct log_event){.kind = LOG_PACING,
                                      .duration_ns = llround(duration_ns),
                                      .period_ns = llround(period_ns)});
}

/* Phases */

/* A name ends before its cause in parentheses, its change of size or its duration. */
#define PHASE_NAME_PATTERN "^[A-Za-z][\\w :-]*?(?=:? +(\\(|\\S+->|\\S+ms$))"

static void read_phase(struct log_reader *reader, const struct log_line *line)
{
    double duration_ns = parse_trailing_duration_ns(line);
    g_autoptr(GMatchInfo) match = NULL;
    if (line->id == NO_ID || !is_valid_quantity(duration_ns) || strstr(line->text, " Stall (") ||
        !g_regex_match(reader->phase_name_regex, line->text, 0, &match))
        return;
    g_autofree char *phase_name = g_match_info_fetch(match, 0);
    const char *generation = !line->generation ? "" : line->generation == 'O' ? "O: " : "Y: ";
    g_autofree char *name = g_strconcat(generation, phase_name, NULL);
    emit_event(
        reader, line,
        (struct log_event){.kind = LOG_PHASE, .name = name, .duration_ns = llround(duration_ns)});
}

/* Concurrent cycles */

static void read_cms_sweep(struct log_reader *reader, const struct log_line *line)
{
    if (is_valid_quantity(parse_trailing_duration_ns(line)))
        emit_collection(reader, line, LOG_CONCURRENT);
}

/* A cycle that evacuates cleans up twice. */
static void read_shenandoah_cleanup(struct log_reader *reader, const struct log_line *line)
{
    if (!is_valid_quantity(parse_trailing_duration_ns(line)) || line->id == reader->last_cleanup_id)
        return;
    reader->last_cleanup_id = line->id;
    emit_collection(reader, line, LOG_CONCURRENT);
}

/* Non-generational ZGC logs no duration, but its cycle began at the last Pause Mark Start. */
static double get_zgc_cycle_duration_ns(const struct log_reader *reader,
                                        const struct log_line *line)
{
    double duration_ns = parse_quantity(strrchr(line->text, ' ') + 1, "s") * 1e9;
    if (is_valid_quantity(duration_ns))
        return duration_ns;
    return reader->mark_start_ns == LOG_NO_TIME
               ? 0
               : fmax((double)(line->time_ns - reader->mark_start_ns), 0);
}

static void read_zgc_cycle(struct log_reader *reader, const struct log_line *line)
{
    if (!strstr(line->text, "->"))
        return;
    emit_collection(reader, line,
                    g_str_has_prefix(line->text, "Minor") ? LOG_YOUNG : LOG_CONCURRENT);
    emit_occupancy(reader, line, get_zgc_cycle_duration_ns(reader, line));
}

static void read_trigger(struct log_reader *reader, const struct log_line *line)
{
    reader->trigger = extract_label(skip_past(line->text, ": "));
}

static void read_occupancy(struct log_reader *reader, const struct log_line *line)
{
    emit_occupancy(reader, line, parse_trailing_duration_ns(line));
}

/* Lines */

static void read_collector(struct log_reader *reader, const struct log_line *line)
{
    const char *name = skip_past(line->text, "Using ");
    /* The program's output may share the file, and within a collection "Using" counts workers. */
    if (line->id != NO_ID ||
        !(log_line_has_known_collector(line) || (line->has_only_gc_tag && g_ascii_isupper(*name))))
        return;
    /* Another run starts here. */
    while (reader->pending_pause_count)
        emit_oldest_pause(reader);
    emit_event(reader, line, (struct log_event){.kind = LOG_COLLECTOR, .name = name});
    if (g_str_has_prefix(name, "The Z "))
        emit_stalls_enabled(reader, line);
}

static const struct message_handler COLLECTION_HANDLERS[] = {
    {"Using ", read_collector},
    {"Pause ", read_pause},
    {"Pause ", read_occupancy},
    {"Pause ", read_cycle_statistics},
    {"Concurrent ", read_occupancy},
    {"Safepoint \"", read_safepoint},
    {"Total time for which ", read_jdk11_safepoint},
    {"Allocation Stall (", read_stall},
    {"Relocation Stall (", read_stall},
    {"Pacing ", read_stall},
    {"Allocation pacing accrued", emit_stalls_enabled},
    {"Concurrent Sweep ", read_cms_sweep},
    {"Concurrent cleanup ", read_shenandoah_cleanup},
    {"Garbage Collection (", read_zgc_cycle},
    {"Major Collection (", read_zgc_cycle},
    {"Minor Collection (", read_zgc_cycle},
    {"Trigger", read_trigger},
    {0},
};

static void dispatch_message(const struct message_handler *handlers, struct log_reader *reader,
                             const struct log_line *line)
{
    for (const struct message_handler *handler = handlers; handler->prefix; handler++)
        if (*line->text == *handler->prefix && g_str_has_prefix(line->text, handler->prefix))
            handler->read_message(reader, line);
}

static void read_line(struct log_reader *reader, char *text)
{
    struct log_line line = log_line_parse(text);
    /* Two outputs that share a file write the same message twice, under their own decorators. */
    if (line.id != NO_ID && line.id == reader->previous_id &&
        g_str_equal(line.text, reader->previous_text->str))
        return;
    reader->previous_id = line.id;
    g_string_assign(reader->previous_text, line.text);
    if (g_ascii_isdigit(*line.text))
        read_pacing(reader, &line);
    read_phase(reader, &line);
    dispatch_message(COLLECTION_HANDLERS, reader, &line);
    dispatch_message(LOG_SIZE_HANDLERS, reader, &line);
}

void unified_log_read(FILE *const *logs, size_t log_count, log_listener *listener, void *data)
{
    g_autoptr(GRegex) phase_name_regex =
        g_regex_new(PHASE_NAME_PATTERN, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GString) previous_text = g_string_new(NULL);
    struct log_reader reader = {.listener = listener,
                                .data = data,
                                .phase_name_regex = phase_name_regex,
                                .previous_text = previous_text,
                                .last_cleanup_id = NO_ID,
                                .mark_start_ns = LOG_NO_TIME,
                                .cycle_used_bytes = {NAN, NAN},
                                .old_growth_id = NO_ID,
                                .last_full_id = NO_ID};
    char text[MAX_LINE_BYTES];
    for (size_t i = 0; i < log_count; i++)
        while (fgets(text, sizeof text, logs[i]))
            read_line(&reader, text);
    while (reader.pending_pause_count)
        emit_oldest_pause(&reader);
}
