/* Reads the lines of a GC log that give the sizes of generations, and ZGC's tables. */
#include "gclog/log_reader.h"

/* A major collection reports the young generation (Y), then the old; y is a minor collection. */
static void read_zgc_live_size(struct log_reader *reader, const struct log_line *line)
{
    double bytes = parse_size_bytes(line->text + strcspn(line->text, "0123456789"));
    if (line->generation == 'Y')
        reader->young_live_bytes = bytes;
    else if (line->generation != 'y')
        emit_size(reader, line, LOG_LIVE_SIZE, reader->young_live_bytes + bytes);
}

/* `row` is from one of ZGC's tables, and `column` starts at 0. */
static double parse_column_bytes(const char *row, int column)
{
    for (row = skip_past(row, ":"); *row; column--) {
        row += strspn(row, " ");
        if (column == 0)
            return parse_size_bytes(row);
        row = *row == '-' ? row + 1 : skip_past(row, ")");
    }
    return NAN;
}

enum { MARK_START_COLUMN = 0, RELOCATE_END_COLUMN = 3 };

/* The whole heap's row comes before the generation's. */
static void read_zgc_used(struct log_reader *reader, const struct log_line *line)
{
    if (line->generation == 'O' || !isnan(reader->cycle_used_bytes[0]))
        return;
    reader->cycle_used_bytes[0] = parse_column_bytes(line->text, MARK_START_COLUMN);
    reader->cycle_used_bytes[1] = parse_column_bytes(line->text, RELOCATE_END_COLUMN);
}

static void read_zgc_allocated(struct log_reader *reader, const struct log_line *line)
{
    double bytes = parse_column_bytes(line->text, RELOCATE_END_COLUMN);
    const double *used_bytes = reader->cycle_used_bytes;
    if (line->generation == 'O')
        return;
    if (is_valid_quantity(bytes) && is_valid_quantity(used_bytes[0]) &&
        is_valid_quantity(used_bytes[1]))
        emit_event(reader, line,
                   (struct log_event){.kind = LOG_CYCLE_ALLOCATION,
                                      .before_bytes = (uint64_t)used_bytes[0],
                                      .bytes = (uint64_t)used_bytes[1],
                                      .allocated_bytes = (uint64_t)bytes,
                                      .is_first_collection = line->id == 0});
    reader->cycle_used_bytes[0] = NAN;
}

/* Returns the text after the last "(" of "17472K->2176K(19648K)" or "7->0(4)". */
static const char *find_capacity(const char *change)
{
    return skip_past(skip_past(change, "->"), "(");
}

/* The generation's capacity excludes the empty survivor space, whose size JDK 11 does not log. */
static void read_young_generation(struct log_reader *reader, const struct log_line *line)
{
    double survivor_bytes = parse_size_bytes(find_capacity(skip_past(line->text, "From: ")));
    emit_size(reader, line, LOG_YOUNG_SIZE,
              parse_size_bytes(find_capacity(line->text)) + fmax(survivor_bytes, 0));
}

static void read_old_generation(struct log_reader *reader, const struct log_line *line)
{
    reader->old_growth_id = line->id;
    reader->old_growth_bytes = parse_size_bytes(skip_past(line->text, "->")) -
                               parse_size_bytes(skip_past(line->text, ": "));
}

static void read_region_size(struct log_reader *reader, const struct log_line *line)
{
    reader->region_bytes = parse_size_bytes(skip_past(line->text, ": "));
}

static void read_eden_regions(struct log_reader *reader, const struct log_line *line)
{
    reader->eden_region_count = parse_quantity(find_capacity(line->text), ")");
}

static void read_survivor_regions(struct log_reader *reader, const struct log_line *line)
{
    double region_count =
        reader->eden_region_count + parse_quantity(skip_past(line->text, "->"), "(");
    emit_size(reader, line, LOG_YOUNG_SIZE, region_count * reader->region_bytes);
}

const struct message_handler LOG_SIZE_HANDLERS[] = {
    {"Used: ", read_zgc_used},
    {"Allocated: ", read_zgc_allocated},
    {"Live: ", read_zgc_live_size},
    {"DefNew: ", read_young_generation},
    {"ParNew: ", read_young_generation},
    {"PSYoungGen: ", read_young_generation},
    {"Tenured: ", read_old_generation},
    {"ParOldGen: ", read_old_generation},
    {"CMS: ", read_old_generation},
    {"Heap region size: ", read_region_size},
    {"Heap Region Size: ", read_region_size},
    {"Eden regions: ", read_eden_regions},
    {"Survivor regions: ", read_survivor_regions},
    {0},
};
