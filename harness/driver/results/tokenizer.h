/* Parses a line of a result file into tokens. It uses YAJL, which reads about five times as fast as
 * Jansson. One thread at a time. */
#ifndef GCLAB_RESULTS_TOKENIZER_H
#define GCLAB_RESULTS_TOKENIZER_H

#include "common/json_tokens.h"

#include <glib.h>
#include <stdbool.h>

/* Starts zeroed. The results are valid until the next call. */
typedef struct {
    struct json_tokens tokens;
    bool is_truncated; /* the text is the beginning of a JSON value, and not all of it */
    char *error_message;
    /* Private. */
    char *strings;
} Tokenizer;

bool tokenizer_parse(Tokenizer *tokenizer, const char *text, size_t length);
void tokenizer_clear(Tokenizer *tokenizer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tokenizer, tokenizer_clear)

#endif
