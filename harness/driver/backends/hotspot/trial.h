/* Runs a twin's process, and combines its output and its GC log into a record. One thread at a
 * time, because the trials of a JVM use the same log files. */
#ifndef GCLAB_BACKENDS_HOTSPOT_TRIAL_H
#define GCLAB_BACKENDS_HOTSPOT_TRIAL_H

#include "backends/hotspot/hotspot.h"

struct jvm_trial {
    const struct jvm *jvm;
    const struct hotspot_collector *collector;
    const struct trial_request *request;
    const char *collector_name;  /* for notices */
    const char *class_directory; /* from twins_compile_classes() */
};

/* Returns what `run_trial` of struct backend_ops does, with `jvm` and `command` in `config.build`.
 * Also writes the request's `gc_log` and `trace`, however the process ends. A trial
 * is `crashed` if one of those, or a log of the JVM, could not be written completely. */
TrialRecord *jvm_run_trial(const struct jvm_trial *trial, const struct process_setup *setup);

#endif
