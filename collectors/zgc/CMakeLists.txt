gclab_add_collector(zgc SOURCES guide.c zgc.c barriers.c cycle.c forwarding.c pages.c
  policy.c relocate.c remembered_set.c select.c
  PARTS ${GCLAB_REGION_PARTS} cards mover trigger
  FAULTS no-load-barrier no-satb-barrier no-remembered-slot no-weak-barrier)
