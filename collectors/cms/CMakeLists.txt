gclab_add_collector(cms SOURCES guide.c cms.c cycle.c free_lists.c policy.c
  PARTS ${GCLAB_GENERATION_PARTS} director
  FAULTS no-card-mark no-incremental-update cards-not-preserved)
