/* Flags, sizes and the log, on Serial. */
#include "fixture.h"

#include <ftw.h>
#include <limits.h>
#include <parts/sizing.h>
#include <regex.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(every_size_syntax_parses_to_the_same_value)
{
    static const char *const INPUTS[] = {"8g", "8G", "8GB", "8GiB", "8gib", "8192m", "8589934592"};
    for (size_t i = 0; i < sizeof INPUTS / sizeof *INPUTS; i++) {
        uint64_t bytes = 0;
        assert_null(gc_size_parse(INPUTS[i], &bytes));
        assert_string_equal(gc_size_format(bytes).text, "8g");
    }
}

TEST(invalid_flags_are_rejected_with_the_cause)
{
    static const char *const CASES[][3] = {
        {"-Xmx0", NULL, "zero"},
        {"-Xmx-1", NULL, "negative"},
        {"-Xmx0.0g", NULL, "zero"},
        {"-Xmx0.0001k", NULL, "zero"},
        {"-Xmx1.5", NULL, "needs a unit"},
        {"-Xmx1.g", NULL, "unknown unit"},
        {"-Xmx1.2.3g", NULL, "unknown unit"},
        {"-Xmx8388608.5t", NULL, "overflows"},
        {"-Xmx12q", NULL, "unknown unit"},
        {"-Xmx99999999999g", NULL, "overflows"},
        {"-Xmx17g", NULL, "1m to 16g"},
        {"-Xms2g", "-Xmx1g", "above the heap's limit"},
        {"-Xmn8m", "-Xmx8m", "no old generation"},
        {"-XX:MaxTenuringThreshold=16", NULL, "0 to 15"},
        {"-XX:NewRatio=-1", NULL, "not a whole number"},
        {"-XX:+NewRatio", NULL, "takes a value"},
        {"-XX:AlwaysPreTouch=1", NULL, "is a switch"},
        {"-XX:NewRatioo=1", NULL, "SurvivorRatio"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        struct gc_error error;
        assert_null(gc_heap_create(
            &(struct gc_options){.flags = (const char *[]){CASES[i][0], CASES[i][1], NULL}},
            &error));
        if (!strstr(error.message, CASES[i][2]))
            fail_msg("%s gave: %s", CASES[i][0], error.message);
    }
}

TEST(the_last_occurrence_of_a_flag_takes_effect)
{
    open_heap("-Xmx8m", "-XX:NewRatio=3", "-XX:NewRatio=5", "-XX:+AlwaysPreTouch",
              "-XX:-AlwaysPreTouch");
    assert_int_equal(gc_flag_get_value(&test_heap->settings, &GC_NEW_RATIO), 5);
    assert_false(test_heap->memory.pre_touch);
}

TEST(a_second_heap_is_rejected_and_the_first_stays_intact)
{
    open_heap("-Xmx8m");
    gc_root list = push_list(self, 10);
    struct gc_error error;
    assert_null(gc_heap_create(&(struct gc_options){.heap_bytes = 8 * GC_MIB}, &error));
    assert_non_null(strstr(error.message, "one heap at a time"));
    assert_true(is_list(self, gc_root_get(list), 10));
}

/* The heap is large enough for several threads to pre-touch it, and has small pages. */
static bool is_every_page_resident(const char *flag)
{
    open_heap("-Xms130m", "-Xmx130m", "-XX:-UseTransparentHugePages", flag);
    size_t heap_bytes = test_heap->memory.committed_bytes;
    size_t page_count = heap_bytes / (size_t)getpagesize();
    unsigned char *residency = gc_native_new(page_count, 1);
    assert_int_equal(mincore((void *)GC_HEAP_START, heap_bytes, residency), 0);
    size_t resident_count = 0;
    for (size_t i = 0; i < page_count; i++)
        resident_count += residency[i] & 1;
    free(residency);
    close_heap(NULL);
    return resident_count == page_count;
}

TEST(pre_touch_makes_the_heap_resident)
{
    assert_true(is_every_page_resident("-XX:+AlwaysPreTouch"));
    assert_false(is_every_page_resident("-XX:-AlwaysPreTouch"));
}

TEST(the_log_is_in_the_unified_format)
{
    char path[] = "/tmp/gclab-log-XXXXXX";
    int file = mkstemp(path);
    struct gc_error error;
    test_heap =
        gc_heap_create(&(struct gc_options){.heap_bytes = 30 * GC_MIB, .log_path = path}, &error);
    self = gc_attach(test_heap);
    allocate_until_young_collections(1);
    gc_collect(self);
    char text[512] = "";
    assert_true(read(file, text, sizeof text - 1) > 0);
    close(file);
    unlink(path);

#define LINE(rest) "\\[[0-9]+\\.[0-9]{3}s]\\[info]\\[gc] " rest "\n"
    regex_t pattern;
    assert_int_equal(
        regcomp(
            &pattern,
            "^" LINE("Using Serial") LINE(
                "GC\\(0) Pause Young \\(Allocation Failure) [78]M->0M\\(30M) [0-9]+\\.[0-9]{3}ms")
                LINE("GC\\(1) Pause Full \\(System.gc\\()) 0M->0M\\(30M) [0-9]+\\.[0-9]{3}ms") "$",
            REG_EXTENDED),
        0);
    int mismatch = regexec(&pattern, text, 0, NULL, 0);
    regfree(&pattern);
    if (mismatch)
        fail_msg("%s", text);
}

TEST(a_fractional_size_is_rounded_down_to_a_byte)
{
    static const struct {
        const char *text;
        uint64_t expected_bytes;
    } CASES[] = {
        {"0.5g", 512 * GC_MIB},
        {"1.50GiB", 1536 * GC_MIB},
        {"0.0009765625m", GC_KIB},
        {"1.1k", 1126},
        {"8388607.999999999999999999999999t", INT64_MAX},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        uint64_t bytes = 0;
        assert_null(gc_size_parse(CASES[i].text, &bytes));
        assert_int_equal(bytes, CASES[i].expected_bytes);
    }
}

/* Creates the parent directories too. */
static void write_file(const char *root, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

TEST(the_container_limit_is_the_smallest_of_all_ancestor_cgroups)
{
    char root[] = "/tmp/gclab-cgroup-XXXXXX";
    assert_non_null(mkdtemp(root));
    assert_int_equal(gc_container_read_limit_bytes(root), UINT64_MAX);
    write_file(root, "proc/self/cgroup", "0::/pod/job\n");
    write_file(root, "sys/fs/cgroup/pod/job/memory.max", "max\n");
    assert_int_equal(gc_container_read_limit_bytes(root), UINT64_MAX);
    write_file(root, "sys/fs/cgroup/pod/memory.max", "8000\n");
    assert_int_equal(gc_container_read_limit_bytes(root), 8000);
    write_file(root, "sys/fs/cgroup/pod/job/memory.high", "6000\n");
    assert_int_equal(gc_container_read_limit_bytes(root), 6000);

    /* A cgroup namespace. */
    write_file(root, "proc/self/cgroup", "0::/\n");
    write_file(root, "sys/fs/cgroup/memory.max", "9000\n");
    assert_int_equal(gc_container_read_limit_bytes(root), 9000);

    /* cgroup v1, with the container's cgroup mounted as the root. */
    write_file(root, "proc/self/cgroup", "6:pids:/other\n5:cpu,memory:/docker/id\n");
    write_file(root, "sys/fs/cgroup/memory/other/memory.limit_in_bytes", "1000\n");
    write_file(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "4000\n");
    assert_int_equal(gc_container_read_limit_bytes(root), 4000);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

TEST(the_cpu_limit_is_the_smallest_quota_rounded_up)
{
    char root[] = "/tmp/gclab-cgroup-XXXXXX";
    assert_non_null(mkdtemp(root));
    write_file(root, "proc/self/cgroup", "0::/pod/job\n");
    write_file(root, "sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    assert_int_equal(gc_container_read_cpu_limit(root), UINT64_MAX);
    write_file(root, "sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
    assert_int_equal(gc_container_read_cpu_limit(root), 3);
    write_file(root, "sys/fs/cgroup/pod/job/cpu.max", "1000 50000\n");
    assert_int_equal(gc_container_read_cpu_limit(root), 1);

    /* cgroup v1. */
    write_file(root, "proc/self/cgroup", "4:cpu,cpuacct:/docker/id\n");
    write_file(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    write_file(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(gc_container_read_cpu_limit(root), UINT64_MAX);
    write_file(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(gc_container_read_cpu_limit(root), 4);
    assert_int_equal(nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

TEST(the_default_heap_is_at_most_a_quarter_of_the_container_limit)
{
    struct gc_settings settings;
    struct gc_error error;
    assert_true(gc_settings_resolve(&settings, &(struct gc_options){0}, &error));
    assert_in_range(gc_flag_get_value(&settings, &GC_XMX), GC_MIN_HEAP_BYTES,
                    gc_container_read_limit_bytes("") / 4);
}

TEST(a_foreign_mapping_is_not_reported_as_a_second_heap)
{
    void *mapping = mmap((void *)GC_HEAP_START, GC_MIB, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    assert_ptr_equal(mapping, (void *)GC_HEAP_START);
    struct gc_error error;
    assert_null(gc_heap_create(&(struct gc_options){.heap_bytes = 8 * GC_MIB}, &error));
    munmap(mapping, GC_MIB);
    assert_non_null(strstr(error.message, "another mapping"));
}

GROUP("settings", CASE(a_foreign_mapping_is_not_reported_as_a_second_heap),
      CASE(the_container_limit_is_the_smallest_of_all_ancestor_cgroups),
      CASE(the_cpu_limit_is_the_smallest_quota_rounded_up),
      CASE(the_default_heap_is_at_most_a_quarter_of_the_container_limit),
      CASE(a_fractional_size_is_rounded_down_to_a_byte),
      CASE(every_size_syntax_parses_to_the_same_value),
      CASE(invalid_flags_are_rejected_with_the_cause),
      CASE(the_last_occurrence_of_a_flag_takes_effect),
      CASE(a_second_heap_is_rejected_and_the_first_stays_intact),
      CASE(pre_touch_makes_the_heap_resident), CASE(the_log_is_in_the_unified_format))
