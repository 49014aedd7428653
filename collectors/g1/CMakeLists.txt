gclab_add_collector(g1 SOURCES guide.c g1.c collect.c cycle.c flags.c invariants.c policy.c
  refine.c remembered_set.c
  PARTS ${GCLAB_COPYING_PARTS} ${GCLAB_REGION_PARTS} region_compactor
  FAULTS no-card-mark no-refinement-card no-satb-barrier no-weak-barrier)
