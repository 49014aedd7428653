#include "runner/trial/registry.h"

const struct workload_param WORKLOAD_SEED = {"seed", 1, 0, INT64_MAX,
                                             "where the random generator starts"};

static struct workload *first_workload;

void workload_register(struct workload *workload)
{
    struct workload **link = &first_workload;
    while (*link && strcmp((*link)->name, workload->name) < 0)
        link = &(*link)->next;
    workload->next = *link;
    *link = workload;
}

const struct workload *workload_get_first(void)
{
    return first_workload;
}

const struct workload *workload_find(const char *name)
{
    const struct workload *workload = first_workload;
    while (workload && strcmp(workload->name, name) != 0)
        workload = workload->next;
    return workload;
}

size_t workload_count_params(const struct workload *workload)
{
    size_t count = 0;
    while (count < WORKLOAD_MAX_PARAMS && workload->params[count].name)
        count++;
    return count;
}
