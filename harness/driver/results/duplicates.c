/* A trial is identified by a 64-bit digest of its decoded record, so the order of members and the
 * notation of numbers have no effect. Among a million trials, the probability of any collision is
 * about 3e-8. */
#include "results/duplicates.h"

G_STATIC_ASSERT(sizeof(void *) == sizeof(uint64_t));

struct duplicate_filter {
    GHashTable *digests;      /* a set, whose pointers are the digests themselves */
    uint64_t previous_digest; /* of the file's previous record, or else of the file's inode */
};

DuplicateFilter *duplicate_filter_new(void)
{
    DuplicateFilter *filter = g_new0(DuplicateFilter, 1);
    filter->digests = g_hash_table_new(NULL, NULL);
    return filter;
}

void duplicate_filter_free(DuplicateFilter *filter)
{
    g_hash_table_unref(filter->digests);
    g_free(filter);
}

/* A bijection of either argument. The multiplier is 2^64 divided by the golden ratio. */
static uint64_t mix_word(uint64_t digest, uint64_t word)
{
    const uint64_t multiplier = UINT64_C(0x9e3779b97f4a7c15);
    digest = (digest ^ word) * multiplier;
    digest = (digest ^ digest >> 32) * multiplier;
    return digest ^ digest >> 32;
}

static uint64_t mix_bytes(uint64_t digest, const void *bytes, size_t byte_count)
{
    const unsigned char *next = bytes;
    digest = mix_word(digest, byte_count);
    for (uint64_t word; byte_count >= sizeof word; byte_count -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        digest = mix_word(digest, word);
    }
    for (size_t i = 0; i < byte_count; i++)
        digest = mix_word(digest, next[i]);
    return digest;
}

static uint64_t mix_text(uint64_t digest, const char *text)
{
    return mix_bytes(digest, text, text ? strlen(text) : 0);
}

/* Sums the digests of the entries, so that their order has no effect. */
static uint64_t mix_map(uint64_t digest, const void *entries, size_t count, size_t entry_bytes)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += mix_bytes(0, (const char *)entries + i * entry_bytes, entry_bytes);
    return mix_word(digest, sum);
}

static uint64_t mix_members(uint64_t digest, const struct schema *schema, const void *object)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        const void *member = (const char *)object + field->offset;
        if (field_is_nested(field)) {
            digest = mix_members(digest, field->get_schema(), member);
        } else if (field->type == FIELD_TEXT) {
            digest = mix_text(digest, *(char *const *)member);
        } else if (field->type == FIELD_NUMBER_LIST) {
            const struct number_list *list = member;
            digest = mix_bytes(digest, list->items, list->count * sizeof *list->items);
        } else if (field->type == FIELD_INTEGER_MAP) {
            const struct integer_map *map = member;
            digest = mix_map(digest, map->items, map->count, sizeof *map->items);
        } else if (field->type == FIELD_NUMBER_MAP) {
            const struct number_map *map = member;
            digest = mix_map(digest, map->items, map->count, sizeof *map->items);
        } else {
            /* A number, or an interned value, whose address is equal for equal contents. */
            digest = mix_bytes(digest, member, field->size);
        }
    }
    return digest;
}

/* Omits the timeline, which a sweep removes from most of the records that it copies. */
static uint64_t compute_digest(const TrialRecord *record)
{
    uint64_t digest = mix_members(0, trial_config_get_schema(), &record->config);
    digest = mix_members(digest, measurements_get_schema(), &record->measurements);
    digest = mix_word(mix_word(digest, record->fork.encoded), record->status);
    return mix_text(mix_text(mix_text(digest, record->message), record->ended), record->trial_id);
}

/* Without `trial_id`, two failures within one second can have equal records. Two successes cannot,
 * even of fixed work, because their times are measured in nanoseconds. */
static bool has_unique_contents(const TrialRecord *record)
{
    return record->trial_id || (record->status == TRIAL_OK && record->ended);
}

void duplicate_filter_begin_file(DuplicateFilter *filter, const struct stat *status)
{
    filter->previous_digest = mix_word(mix_word(0, status->st_dev), status->st_ino);
}

bool duplicate_filter_add(DuplicateFilter *filter, const TrialRecord *record)
{
    uint64_t digest = compute_digest(record);
    /* Such a record is a duplicate only if it also follows the same trial, or starts the same file.
     */
    if (!has_unique_contents(record))
        digest = mix_word(digest, filter->previous_digest);
    filter->previous_digest = digest;
    return g_hash_table_add(filter->digests, GSIZE_TO_POINTER(digest));
}
