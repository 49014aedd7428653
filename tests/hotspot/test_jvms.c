/* Finding and choosing JVMs, on fake JDKs generated from fake_java.sh.in. */
#include "support.h"

#define JDK(name) JDKS "/" name

static void assert_probe_fails(const char *path, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(jvms_probe((const char *[]){path, NULL}, &error));
    assert_contains(error->message, path);
    assert_contains(error->message, cause);
}

static GPtrArray *probe_jdk11_and_jdk25(void)
{
    return jvms_probe((const char *[]){JDK("11"), JDK("25/bin/java"), NULL}, NULL);
}

static void homes_and_executables_are_probed_and_sorted_newest_first(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) jvms = probe_jdk11_and_jdk25();
    assert_int_equal(jvms->len, 2);
    const struct jvm *newer = jvms->pdata[0];
    const struct jvm *older = jvms->pdata[1];
    assert_string_equal(newer->version, "25.0.2");
    assert_true(newer->compact_headers);
    assert_int_equal(older->feature, 11);
    assert_string_equal(older->java, JDK("11/bin/java"));
    assert_false(older->compact_headers);
}

static void the_newest_jvm_that_has_the_collector_is_chosen(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) jvms = probe_jdk11_and_jdk25();
    assert_ptr_equal(jvms_choose(jvms, hotspot_collector_find("serial"), NULL), jvms->pdata[0]);
    assert_ptr_equal(jvms_choose(jvms, hotspot_collector_find("cms"), NULL), jvms->pdata[1]);
}

static void a_listed_collector_that_fails_to_start_is_unavailable(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) jvms = probe_jdk11_and_jdk25();
    g_autoptr(GError) error = NULL;
    assert_null(jvms_choose(jvms, hotspot_collector_find("shenandoah"), &error));
    assert_contains(error->message, "not in Java 25.0.2");
    assert_contains(error->message, "--java");
}

static void an_unusable_jdk_is_rejected_with_the_cause(G_GNUC_UNUSED void **state)
{
    assert_probe_fails(JDK("absent"), "no such executable");
    assert_probe_fails(LOGS, "no bin/java");
    assert_probe_fails(JDK("8"), "1.8.0 is too old");
    assert_probe_fails("true", "not a HotSpot JVM");
    assert_probe_fails("false", "does not start");
}

static void a_jvm_without_a_compiler_fails_to_prepare_with_the_remedy(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) jvms = probe_jdk11_and_jdk25();
    struct twins *twins = twins_new(TWINS);
    g_autoptr(GError) error = NULL;
    Backend *backend = hotspot_backend_new(twins, jvms->pdata[0], hotspot_collector_find("serial"));
    assert_false(backend_prepare(backend, &error));
    assert_contains(error->message, "jdk.compiler not found; name a full JDK");
    backend_free(backend);
    twins_free(twins);
}

static void assert_default_feature(int expected_feature)
{
    g_autoptr(GPtrArray) jvms = jvms_probe(NULL, NULL);
    assert_int_equal(jvms->len ? ((struct jvm *)jvms->pdata[0])->feature : 0, expected_feature);
}

static void the_default_is_java_home_then_the_path_then_none(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_setenv("JAVA_HOME", JDK("11"), TRUE);
    g_setenv("PATH", JDK("25/bin"), TRUE);
    assert_default_feature(11);
    g_unsetenv("JAVA_HOME");
    assert_default_feature(25);
    g_setenv("PATH", LOGS, TRUE);
    assert_default_feature(0);
    g_setenv("PATH", path, TRUE);
}

static void an_alias_is_passed_though_the_jvm_does_not_list_it(G_GNUC_UNUSED void **state)
{
    g_autoptr(GPtrArray) jvms = probe_jdk11_and_jdk25();
    g_autoptr(Backend) backend =
        hotspot_backend_new(NULL, jvms->pdata[0], hotspot_collector_find("serial"));
    struct trial_request request = {.heap_bytes = make_integer(64 << 20),
                                    .flags =
                                        STRING_LIST("-XX:+NoSuch", "-XX:Alias=1", "-XX:+Obsolete")};
    const struct flag_resolution *resolution = backend_resolve_flags(backend, &request, NULL, NULL);
    assert_true(string_list_contains(resolution->flags, "-XX:Alias=1"));
    assert_true(
        string_list_equals(resolution->ignored, STRING_LIST("-XX:+NoSuch", "-XX:+Obsolete")));
    assert_int_equal(resolution->warnings.count, 1);
    assert_contains(resolution->warnings.items[0], "Alias was deprecated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(homes_and_executables_are_probed_and_sorted_newest_first),
        cmocka_unit_test(the_newest_jvm_that_has_the_collector_is_chosen),
        cmocka_unit_test(a_listed_collector_that_fails_to_start_is_unavailable),
        cmocka_unit_test(an_unusable_jdk_is_rejected_with_the_cause),
        cmocka_unit_test(a_jvm_without_a_compiler_fails_to_prepare_with_the_remedy),
        cmocka_unit_test(the_default_is_java_home_then_the_path_then_none),
        cmocka_unit_test(an_alias_is_passed_though_the_jvm_does_not_list_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
