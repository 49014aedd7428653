#include "results/tokenizer.h"

#include <errno.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum { MAX_DEPTH = 128 };

/* The state of one call of tokenizer_parse(). Each callback returns 0 to stop the parser. */
struct parse_state {
    struct json_tokens *tokens;
    char *next_string;
    const char *key; /* of the next token */
    size_t open_containers[MAX_DEPTH];
    size_t depth;
    const char *error_message; /* why a callback stopped the parser */
};

static int add_token(struct parse_state *state, struct json_token token)
{
    token.key = g_steal_pointer(&state->key);
    json_tokens_append(state->tokens, token);
    return 1;
}

static int stop_parser(struct parse_state *state, const char *error_message)
{
    state->error_message = error_message;
    return 0;
}

/* A terminated copy. It is no longer than its source with one quote or delimiter, so all copies fit
 * into a buffer of the text's length and one more byte. */
static const char *copy_string(struct parse_state *state, const void *text, size_t length)
{
    char *copy = state->next_string;
    *(char *)mempcpy(copy, text, length) = '\0';
    state->next_string += length + 1;
    return copy;
}

static int store_string(struct parse_state *state, const unsigned char *text, size_t length,
                        const char **string)
{
    *string = copy_string(state, text, length);
    return g_utf8_validate_len(*string, length, NULL) ||
           stop_parser(state, "a string is not valid UTF-8, or contains U+0000");
}

static int handle_key(void *data, const unsigned char *text, size_t length)
{
    struct parse_state *state = data;
    return store_string(state, text, length, &state->key);
}

static int handle_string(void *data, const unsigned char *text, size_t length)
{
    struct json_token token = {.type = JSON_STRING};
    return store_string(data, text, length, &token.string) && add_token(data, token);
}

/* The decoder checks the range, so an integer that overflows becomes a real, and a real the largest
 * one. */
static int handle_number(void *data, const char *text, size_t length)
{
    const char *digits = copy_string(data, text, length);
    bool is_real = strpbrk(digits, ".eE") != NULL;
    errno = 0;
    struct json_token token = {.type = JSON_INTEGER,
                               .integer = is_real ? 0 : strtoll(digits, NULL, 10)};
    if (is_real || errno) {
        double real = g_ascii_strtod(digits, NULL);
        token = (struct json_token){.type = JSON_REAL, .real = CLAMP(real, -DBL_MAX, DBL_MAX)};
    }
    return add_token(data, token);
}

static int handle_null(void *data)
{
    return add_token(data, (struct json_token){.type = JSON_NULL});
}

static int handle_boolean(void *data, int value)
{
    return add_token(data, (struct json_token){.type = value ? JSON_TRUE : JSON_FALSE});
}

static int open_container(struct parse_state *state, json_type type)
{
    if (state->depth == MAX_DEPTH)
        return stop_parser(state, "values are nested more than 128 levels deep");
    state->open_containers[state->depth++] = state->tokens->count;
    return add_token(state, (struct json_token){.type = type});
}

static int open_object(void *data)
{
    return open_container(data, JSON_OBJECT);
}

static int open_array(void *data)
{
    return open_container(data, JSON_ARRAY);
}

static int close_container(void *data)
{
    struct parse_state *state = data;
    json_tokens_close_container(state->tokens, state->open_containers[--state->depth]);
    return 1;
}

static char *describe_parse_error(yajl_handle parser, const struct parse_state *state)
{
    if (state->error_message)
        return g_strdup(state->error_message);
    unsigned char *message = yajl_get_error(parser, false, NULL, 0);
    char *copy = g_strchomp(g_strdelimit(g_strdup((const char *)message), ".", ' '));
    yajl_free_error(parser, message);
    return copy;
}

/* YAJL does not check its allocations. */
static void *reallocate_memory(void *context G_GNUC_UNUSED, void *allocation, size_t byte_count)
{
    return g_realloc(allocation, byte_count);
}

static void *allocate_memory(void *context G_GNUC_UNUSED, size_t byte_count)
{
    return g_malloc(byte_count);
}

static void free_memory(void *context G_GNUC_UNUSED, void *allocation)
{
    g_free(allocation);
}

bool tokenizer_parse(Tokenizer *tokenizer, const char *text, size_t length)
{
    static const yajl_callbacks CALLBACKS = {
        .yajl_null = handle_null,
        .yajl_boolean = handle_boolean,
        .yajl_number = handle_number,
        .yajl_string = handle_string,
        .yajl_start_map = open_object,
        .yajl_map_key = handle_key,
        .yajl_end_map = close_container,
        .yajl_start_array = open_array,
        .yajl_end_array = close_container,
    };
    g_clear_pointer(&tokenizer->error_message, g_free);
    g_free(tokenizer->strings);
    tokenizer->strings = g_malloc(length + 1);
    tokenizer->tokens.count = 0;
    struct parse_state state = {.tokens = &tokenizer->tokens, .next_string = tokenizer->strings};
    yajl_alloc_funcs allocator = {allocate_memory, reallocate_memory, free_memory, NULL};
    yajl_handle parser = yajl_alloc(&CALLBACKS, &allocator, &state);
    /* GLib's check is stricter, and accepts a text that is truncated inside a character. */
    yajl_config(parser, yajl_dont_validate_strings, 1);
    bool has_valid_start =
        yajl_parse(parser, (const unsigned char *)text, length) == yajl_status_ok;
    bool is_complete = has_valid_start && yajl_complete_parse(parser) == yajl_status_ok;
    tokenizer->is_truncated = has_valid_start && !is_complete && state.depth > 0;
    if (!is_complete)
        tokenizer->error_message = describe_parse_error(parser, &state);
    yajl_free(parser);
    return is_complete;
}

void tokenizer_clear(Tokenizer *tokenizer)
{
    free(tokenizer->tokens.items);
    g_free(tokenizer->strings);
    g_free(tokenizer->error_message);
}
