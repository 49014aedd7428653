#include "common/histogram.h"

#include "common/allocation.h"

#include <string.h>

/* The text is a list of numbers: the count of each bucket in turn, or 0 and then the length of a
 * run of empty buckets. A digit holds five bits, the lowest first, and a sixth that is set if more
 * digits follow. */
static const char DIGITS[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz-_";
enum { DIGIT_BITS = 5, CONTINUATION_BIT = 1 << DIGIT_BITS };

/* One more than each character's index in DIGITS, or 0. */
static unsigned char digit_table[256];

__attribute__((constructor)) static void init_digit_table(void)
{
    for (size_t i = 0; DIGITS[i]; i++)
        digit_table[(unsigned char)DIGITS[i]] = (unsigned char)(i + 1);
}

static inline bool read_number(const char **text, uint64_t *number)
{
    *number = 0;
    for (unsigned position = 0; position < HISTOGRAM_MAX_DIGITS; position++) {
        uint64_t digit = digit_table[(unsigned char)**text];
        if (digit-- == 0)
            return false;
        ++*text;
        *number |= digit % CONTINUATION_BIT << position * DIGIT_BITS;
        if (digit < CONTINUATION_BIT)
            return true;
    }
    return false;
}

static inline bool read_bucket(struct histogram_reader *reader)
{
    for (reader->count = 0; !reader->count && *reader->text;) {
        uint64_t bucket_count = 1;
        if (!read_number(&reader->text, &reader->count) ||
            (!reader->count && !read_number(&reader->text, &bucket_count)) ||
            bucket_count > HISTOGRAM_BUCKETS - reader->next_index) {
            reader->has_failed = true;
            return false;
        }
        reader->index = reader->next_index;
        reader->next_index += bucket_count;
    }
    return reader->count > 0;
}

bool histogram_read_bucket(struct histogram_reader *reader)
{
    return read_bucket(reader);
}

bool histogram_is_valid(const char *text)
{
    struct histogram_reader reader = {.text = text};
    while (read_bucket(&reader))
        continue;
    return !reader.has_failed;
}

void histogram_writer_init(struct histogram_writer *writer)
{
    writer->next_index = writer->length = 0;
    writer->text[0] = '\0';
}

static char *write_number(char *text, uint64_t number)
{
    for (; number >= CONTINUATION_BIT; number >>= DIGIT_BITS)
        *text++ = DIGITS[CONTINUATION_BIT | number % CONTINUATION_BIT];
    *text++ = DIGITS[number];
    return text;
}

void histogram_write_bucket(struct histogram_writer *writer, size_t index, uint64_t count)
{
    char *end = writer->text + writer->length;
    if (index > writer->next_index)
        end = write_number(write_number(end, 0), index - writer->next_index);
    end = write_number(end, count);
    *end = '\0';
    writer->length = (size_t)(end - writer->text);
    writer->next_index = index + 1;
}

char *histogram_sum(const char *const *texts, size_t text_count)
{
    uint64_t counts[HISTOGRAM_BUCKETS] = {0};
    size_t end_index = 0;
    for (size_t i = 0; i < text_count; i++) {
        struct histogram_reader reader = {.text = texts[i]};
        while (read_bucket(&reader))
            counts[reader.index] += reader.count;
        end_index = reader.next_index > end_index ? reader.next_index : end_index;
    }
    struct histogram_writer writer;
    histogram_writer_init(&writer);
    for (size_t index = 0; index < end_index; index++)
        if (counts[index])
            histogram_write_bucket(&writer, index, counts[index]);
    return require_memory(strdup(writer.text));
}
