/* The formats of `gclab export`. A format is a writer, in a file of export/, and a row of
 * EXPORT_FORMATS, from which the command's help and validation come. One thread at a time. */
#ifndef GCLAB_EXPORT_FORMATS_H
#define GCLAB_EXPORT_FORMATS_H

#include "export/export.h"

/* A row has the writer, the value of --format, and its line of help, whose leading spaces align it
 * with the others. */
// clang-format off
#define EXPORT_FORMATS(X)                                                                           \
    X(export_write_jmh,                                                                             \
      "jmh", "             JMH's JSON, with forks and iterations in rawData")                       \
    X(export_write_csv,                                                                             \
      "csv", "             a row for each trial")                                                   \
    X(export_write_github_bigger,                                                                   \
      "github-bigger", "   github-action-benchmark's customBiggerIsBetter: throughput")             \
    X(export_write_github_smaller,                                                                  \
      "github-smaller", "  its customSmallerIsBetter: latency, pauses and footprint")               \
    X(export_write_bencher_v0,                                                                      \
      "bencher", "         Bencher's metric format, version 0")                                     \
    X(export_write_bencher_v1,                                                                      \
      "bencher-v1", "      the same, version 1")                                                    \
    X(export_write_hgrm,                                                                            \
      "hgrm", "            HdrHistogram's percentiles of one cell's latency, or else its pauses")
// clang-format on

typedef bool export_writer(const struct export_request *request, GError **error);

#define DECLARE_EXPORT_WRITER(writer, name, help) export_writer writer;
EXPORT_FORMATS(DECLARE_EXPORT_WRITER)

/* A string literal. */
#define FORMAT_EXPORT_HELP_LINE(writer, name, help) "\n  " name help
#define EXPORT_FORMATS_HELP "Formats:" EXPORT_FORMATS(FORMAT_EXPORT_HELP_LINE)

/* Calls the writer of `request->format_name`. A name that is NULL or unknown is a usage error. */
bool export_run_writer(const struct export_request *request, GError **error);

#endif
