/* The workloads' checksums, on a heap that has no runner for `gclab check`. */
#include "fixture.h"

#include "runner/check/check.h"
#include "runner/trial/registry.h"
#include "runner/verbs.h"
#include <stdlib.h>

TEST(every_workload_gives_its_known_answer)
{
    for (const struct workload *workload = workload_get_first(); workload;
         workload = workload->next) {
        print_message("%s\n", workload->name);
        struct trial_request request = build_known_answer_request(workload);
        struct trial_record *record = runner_run_trial(&request);
        assert_int_equal(record->status, TRIAL_OK);
        assert_int_equal(get_integer(record->measurements.ops), workload->known.ops);
        assert_int_equal(strtoull(record->measurements.checksum, NULL, 16),
                         workload->known.checksum);
        trial_record_free(record);
    }
}

GROUP("known_answers", CASE(every_workload_gives_its_known_answer))
