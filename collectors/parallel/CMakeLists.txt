gclab_add_collector(parallel SOURCES parallel.c policy.c PARTS ${GCLAB_GENERATION_PARTS})
