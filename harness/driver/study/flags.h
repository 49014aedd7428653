/* Collector flags: puts the harness's defaults before the user's, and asks each collector which of
 * them it has. */
#ifndef GCLAB_STUDY_FLAGS_H
#define GCLAB_STUDY_FLAGS_H

#include "study/cell.h"
#include "study/plan.h"

/* Finds the heaps that the user chose, by --heap or by -Xmx, which must agree. There may be none.
 */
bool flags_find_heaps(const struct plan *plan, struct quantity_list *heaps, GError **error);

/* The harness's own flags for one of the chosen collectors. */
struct string_list flags_get_defaults(const Machine *machine, const GPtrArray *collectors,
                                      const struct collector *collector);

/* Fails if the collector refuses the settings. Results are cached, since asking a JVM is slow. */
const struct flag_resolution *flags_resolve(const struct collector *collector,
                                            const Machine *machine, struct string_list flags,
                                            uint64_t heap_bytes, GError **error);

/* The least heap from `heap_bytes` up that none of `configs` rounds, so that all really get it. */
uint64_t flags_align_heap(const struct collector_config *configs, size_t config_count,
                          const Machine *machine, uint64_t heap_bytes);

/* Fills in the flags of `config`: those of the harness and of the user that its collector has. */
bool flags_select_supported(struct collector_config *config, const Machine *machine,
                            struct string_list harness_flags, struct string_list user_flags,
                            uint64_t heap_bytes, GError **error);

/* Refuses a flag of the user's that no collector has, and names the collectors that lack one. */
bool flags_check_used(struct string_list user_flags, const struct collector_config *configs,
                      size_t config_count, GError **error);

#endif
