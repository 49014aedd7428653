gclab_add_collector(epsilon SOURCES epsilon.c)
