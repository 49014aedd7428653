/* A backend is what can run a trial: one of our runners, a collector of a JVM with the Java twins,
 * or another gclab. An implementation embeds `Backend` as its first member. One thread at a time.
 */
#ifndef GCLAB_BACKENDS_BACKEND_H
#define GCLAB_BACKENDS_BACKEND_H

#include "common/runner_protocol.h"
#include "common/trial_request.h"
#include "machine/process.h"
#include "results/config.h"

typedef struct backend Backend;

struct backend_ops {
    /* Optional. Does slow work that all trials need, such as compiling. Later calls do nothing. */
    bool (*prepare)(Backend *backend, GError **error);

    /* Runs one trial in a fresh process. `config` and `request` describe the same trial. Returns
     * its status, message, measurements and timeline, and whatever only the process knows of its
     * machine and build. Any ending of the process gives a record, except an interrupt, which gives
     * NULL. */
    TrialRecord *(*run_trial)(Backend *backend, const struct trial_config *config,
                              const struct trial_request *request,
                              const struct process_setup *setup);

    /* The next three are for planning, and NULL in a backend that runs cells planned for another.
     */

    /* Why it cannot run the workload, or NULL if it can. The caller frees the reason. */
    char *(*check_workload)(const Backend *backend, const char *workload);

    /* Checks the request's `flags` and `heap_bytes` without running a trial. Unusable settings are
     * reported in `resolution->error`; false means that the backend itself failed. */
    bool (*resolve_flags)(const Backend *backend, const struct trial_request *request,
                          const Machine *machine, struct flag_resolution *resolution,
                          GError **error);

    /* The flags that it takes, or where they are listed, for an error message. */
    char *(*describe_flags)(const Backend *backend);

    void (*destroy)(Backend *backend);
};

struct backend {
    const struct backend_ops *ops;
    struct build_info build; /* of its records */
    /* run_trial() returns whole records, to which the driver adds nothing. */
    bool completes_records;
    /* For planning. */
    optional_integer max_heap_bytes; /* the largest heap that it can address, if there is a limit */
    uint64_t native_bytes;           /* the process's memory beside the heap and its side tables */
    int64_t startup_ns;              /* typical, without pre-touching */
    bool has_header_layouts;         /* it takes -XX:+UseCompactObjectHeaders */
    bool is_deterministic;           /* fixed work on one thread always gives the same counts */
    GHashTable *resolutions;         /* private: the cache of backend_resolve_flags() */
};

void backend_free(Backend *backend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backend, backend_free)

bool backend_prepare(Backend *backend, GError **error);

/* As `resolve_flags`, but each distinct request is resolved only once. NULL with an error. */
const struct flag_resolution *backend_resolve_flags(Backend *backend,
                                                    const struct trial_request *request,
                                                    const Machine *machine, GError **error);

/* For implementations: what run_trial() returns for a process that has ended. `answer` is the JSON
 * object that the process printed, or NULL if there is none. A timeout, a signal, or a missing or
 * invalid answer gives a record that says so. */
TrialRecord *backend_decode_answer(const char *collector, const Process *process,
                                   const struct json_t *answer, const struct process_setup *setup);

#endif
