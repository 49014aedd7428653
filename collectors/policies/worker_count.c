#include "worker_count.h"

#include <gclab/object.h>

unsigned gc_choose_parallel_worker_count(unsigned cpu_count)
{
    return cpu_count <= 8 ? cpu_count : 8 + (cpu_count - 8) * 5 / 8;
}

unsigned gc_choose_concurrent_worker_count(unsigned parallel_worker_count)
{
    return (parallel_worker_count + 3) / 4;
}

unsigned gc_choose_spare_worker_count(unsigned concurrent_worker_count, unsigned cpu_count)
{
    unsigned other_cpu_count = cpu_count - GC_MIN(concurrent_worker_count, cpu_count);
    return GC_MIN(concurrent_worker_count, other_cpu_count);
}
