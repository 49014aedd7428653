gclab_add_collector(shenandoah SOURCES guide.c shenandoah.c cycle.c evacuate.c pacer.c policy.c
  PARTS ${GCLAB_REGION_PARTS} compactor region_compactor mover trigger
  FAULTS no-load-barrier no-satb-barrier no-weak-barrier)
