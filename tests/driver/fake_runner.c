/* A runner that measures nothing, for testing the driver. Its executable's name, such as
 * gclab-crash, selects how a trial ends. A successful answer echoes the request. It writes JSON
 * directly, so that the driver is tested against the protocol and not against its own tables.
 *
 * FAKE_MIN_MIB=40 sets the heap that it needs, FAKE_SPEED=g1:1000 one collector's ops/s, and
 * FAKE_FIELDS='{"ops": 1}' adds or replaces members of a successful answer. FAKE_FAILURE=crash
 * makes the trials of every collector end as those of gclab-crash do. */
#include <gclab/size.h>
#include <glib.h>
#include <jansson.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *collector_name;

static bool is_named(const char *name)
{
    return g_str_equal(collector_name, name);
}

static json_t *describe_param(const char *name, int default_value)
{
    return json_pack("{ss si si si ss}", "name", name, "default", default_value, "min", 1, "max",
                     1000, "help", "a number");
}

static json_t *describe_workload(const char *name, json_t *needs, json_t *params)
{
    return json_pack("{ss si ss sb sI so so}", "name", name, "version", 1, "summary", "idles",
                     "requests", g_str_equal(name, "alloc"), "heap_bytes",
                     (json_int_t)(16 * GC_MIB), "needs", needs, "params", params);
}

static json_t *describe_runner(void)
{
    json_t *alloc =
        describe_workload("alloc", json_array(), json_pack("[o]", describe_param("seed", 1)));
    json_t *trees = describe_workload(
        "trees", json_pack("[s]", "reclaims"),
        json_pack("[oo]", describe_param("depth", 18), describe_param("seed", 1)));
    json_t *description =
        json_pack("{ss ss s[s] s[{ss ss ss}] s[oo] s{ss}}", "name", collector_name, "summary",
                  "a fake", "capabilities", is_named("epsilon") ? "none" : "reclaims", "flags",
                  "usage", "-Xmx<size>", "default", "64m", "help", "the limit", "workloads", alloc,
                  trees, "build", "commit", "fake");
    if (is_named("tiny"))
        json_object_set_new(description, "max_heap_bytes", json_integer(32 * GC_MIB));
    return description;
}

static bool has_flag(const char *flag)
{
    if (g_str_has_prefix(flag, "-Xmn"))
        return !is_named("epsilon");
    return g_regex_match_simple("^-Xmx|PreTouch|HugePages|NewRatio", flag, 0, 0);
}

static json_t *resolve_flags(const json_t *request)
{
    const json_t *flags = json_object_get(request, "flags");
    json_auto_t *answer = json_pack("{sO}", "heap_bytes", json_object_get(request, "heap_bytes"));
    for (size_t i = 0; i < json_array_size(flags); i++) {
        const char *flag = json_string_value(json_array_get(flags, i));
        if (g_str_equal(flag, "-XX:NewRatio=0"))
            return json_pack("{ss}", "error", "NewRatio must be positive");
        const char *key = has_flag(flag) ? "flags" : "ignored";
        if (!json_object_get(answer, key))
            json_object_set_new(answer, key, json_array());
        json_array_append_new(json_object_get(answer, key), json_string(flag));
    }
    return json_incref(answer);
}

static bool has_failure(const char *name)
{
    return is_named(name) || g_strcmp0(g_getenv("FAKE_FAILURE"), name) == 0;
}

static void write_pid_file(void)
{
    g_autofree char *pid = g_strdup_printf("%d", getpid());
    g_file_set_contents("hanging.pid", pid, -1, NULL);
}

/* The first trial waits until the file `release` exists, and then answers with 1 op/s. The driver's
 * timeout bounds the wait. */
static void wait_for_release(void)
{
    if (g_file_test("release", G_FILE_TEST_EXISTS))
        return;
    write_pid_file();
    while (!g_file_test("release", G_FILE_TEST_EXISTS))
        g_usleep(1000);
    g_setenv("FAKE_FIELDS", "{\"ops_per_s\": 1.0}", true);
}

static void inject_failure(void)
{
    if (has_failure("crash")) {
        fputs("heap is corrupt\n", stderr);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        abort();
    }
    if (has_failure("killed"))
        raise(SIGKILL);
    if (has_failure("garbage"))
        puts("\xff not JSON");
    if (has_failure("hang")) {
        write_pid_file();
        pause();
    }
    if (has_failure("blocked"))
        wait_for_release();
}

static double get_ops_per_s(void)
{
    const char *override = g_getenv("FAKE_SPEED");
    if (override && g_str_has_prefix(override, collector_name))
        return g_ascii_strtod(override + strlen(collector_name) + 1, NULL);
    return is_named("epsilon") ? 2e9 : 1.5e9;
}

static json_t *run_trial(json_t *request)
{
    inject_failure();
    const char *min_mib = g_getenv("FAKE_MIN_MIB");
    uint64_t heap_bytes = json_integer_value(json_object_get(request, "heap_bytes"));
    if (is_named("full") || (min_mib && heap_bytes < g_ascii_strtoull(min_mib, NULL, 10) * GC_MIB))
        return json_pack("{ss ss}", "status", "out-of-memory", "message", "the heap is full");
    if (is_named("incomplete"))
        return json_pack("{ss}", "status", "ok");
    const char *log_path = json_string_value(json_object_get(request, "gc_log"));
    if (log_path)
        g_file_set_contents(log_path, collector_name, -1, NULL);
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    json_t *answer =
        json_pack("{ss sf sO si s{si}}", "status", "ok", "ops_per_s", get_ops_per_s(), "request",
                  request, "cpus_allowed", CPU_COUNT(&cpus), "machine", "page_bytes", 4096);
    const char *extra_fields = g_getenv("FAKE_FIELDS");
    if (extra_fields && json_object_update_new(answer, json_loads(extra_fields, 0, NULL)) != 0)
        g_error("FAKE_FIELDS is not a JSON object: %s", extra_fields);
    return answer;
}

int main(int argc, char **argv)
{
    collector_name = strrchr(argv[0], '-') + 1;
    if (is_named("broken"))
        return EXIT_FAILURE;
    json_auto_t *request = argc > 2 ? json_loads(argv[2], 0, NULL) : NULL;
    json_auto_t *answer = !request                          ? describe_runner()
                          : g_str_equal(argv[1], "resolve") ? resolve_flags(request)
                                                            : run_trial(request);
    return json_dumpf(answer, stdout, 0);
}
