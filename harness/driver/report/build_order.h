/* Orders the builds of a cell from the oldest to the newest: by ancestry where the git repository
 * of the working directory has their commits, and otherwise by date. Main thread only. */
#ifndef GCLAB_REPORT_BUILD_ORDER_H
#define GCLAB_REPORT_BUILD_ORDER_H

#include "results/series.h"

typedef struct build_order BuildOrder;

/* Runs git once, for the commits of an array of struct series. Git and a repository are optional.
 */
BuildOrder *build_order_new(const GPtrArray *series_list);
void build_order_free(BuildOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildOrder, build_order_free)

/* Sorts an array of struct series, all of which build_order_new() got. */
void build_order_sort(const BuildOrder *order, GPtrArray *builds);

/* For neighbours in a sorted array. False if they are different commits, and neither their ancestry
 * nor their dates show that `earlier` comes first. */
bool build_order_is_known(const BuildOrder *order, const struct series *earlier,
                          const struct series *later);

#endif
