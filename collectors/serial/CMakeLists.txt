gclab_add_collector(serial SOURCES serial.c PARTS ${GCLAB_GENERATION_PARTS}
  FAULTS no-card-mark no-card-after-promotion swap-without-barrier copy-without-barrier
         copy-always-forwards unscanned-root unscanned-globals stale-operand short-copy
         stale-weak-reference uncleared-weak-reference array-tail-not-updated)
