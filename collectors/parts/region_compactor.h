/* The full collection of a heap of regions: the sliding compactor, with no small object crossing a
 * region boundary. Called by the leader of a pause. */
#ifndef GCLAB_PARTS_REGION_COMPACTOR_H
#define GCLAB_PARTS_REGION_COMPACTOR_H

#include "compactor.h"
#include "regions.h"

/* Requires a clear bitmap, and no open region or buffer. Afterwards the bottom of the heap consists
 * of old and humongous regions without traits, and the rest is free. Returns the live bytes. */
size_t gc_compact_regions(struct gc_compactor *compactor, struct gc_regions *regions);

#endif
