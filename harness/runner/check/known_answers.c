/* The check that every workload gives its known answer. */
#include "runner/check/check.h"

#include "runner/trial/registry.h"
#include "runner/verbs.h"
#include <inttypes.h>
#include <stdlib.h>

struct trial_request build_known_answer_request(const struct workload *workload)
{
    const struct known_answer *known = &workload->known;
    struct integer_entry params[WORKLOAD_MAX_PARAMS];
    size_t count = 0;
    for (; count < WORKLOAD_MAX_PARAMS && known->params[count].name; count++)
        params[count] =
            (struct integer_entry){known->params[count].name, (int64_t)known->params[count].value};
    uint64_t heap_bytes = HAS_CAPABILITIES(GC_RECLAIMS) ? known->heap_bytes * CHECK_HEAP_FACTOR
                                                        : KNOWN_ANSWER_MAX_BYTES;
    return (struct trial_request){
        .workload = workload->name,
        .heap_bytes = make_integer((int64_t)heap_bytes),
        .rounds = make_integer((int64_t)known->rounds),
        .params = integer_map_intern(params, count),
    };
}

static void expect_known_answer(struct check_run *run, const struct workload *workload)
{
    /* After a crash, the last name printed identifies the workload. */
    fprintf(stderr, "%s... ", workload->name);
    struct trial_request request = build_known_answer_request(workload);
    request.flags = check_merge_flags(run);
    struct trial_record *record = runner_run_trial(&request);
    const char *checksum_text = record->measurements.checksum;
    EXPECT(checksum_text, "%s", record->message);
    uint64_t checksum = strtoull(checksum_text, NULL, 16);
    uint64_t ops = (uint64_t)get_integer(record->measurements.ops);
    EXPECT(ops == workload->known.ops && checksum == workload->known.checksum,
           "%s gave %" PRIu64 " operations and checksum %s, not %" PRIu64 " and %016" PRIx64,
           workload->name, ops, checksum_text, workload->known.ops, workload->known.checksum);
    trial_record_free(record);
}

static void check_known_answers(struct check_run *run)
{
    check_offer_flag(run, "-XX:+UseTransparentHugePages");
    for (const struct workload *workload = workload_get_first(); workload;
         workload = workload->next)
        if (HAS_CAPABILITIES(workload->needs))
            expect_known_answer(run, workload);
}

const struct check KNOWN_ANSWER_CHECKS[] = {
    {"known-answers", "every workload's checksum", .run = check_known_answers},
    {0},
};
