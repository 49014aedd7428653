/* A parsed JSON value as a flat array, in document order. It is what schema_decode_tokens() reads,
 * whichever parser produced it: Jansson for the messages of a process, or the driver's faster one
 * for result files. One thread at a time. */
#ifndef GCLAB_COMMON_JSON_TOKENS_H
#define GCLAB_COMMON_JSON_TOKENS_H

#include <jansson.h>

struct json_token {
    json_type type;
    unsigned descendant_count; /* the tokens that follow and belong to this array or object */
    const char *key;           /* of an object's member */
    union {
        json_int_t integer;
        double real;
        const char *string;
    };
};

struct json_tokens {
    struct json_token *items; /* the caller frees it */
    size_t count, capacity;
};

void json_tokens_append(struct json_tokens *tokens, struct json_token token);

/* Sets the `descendant_count` of the container at `index`, after its last token. */
void json_tokens_close_container(struct json_tokens *tokens, size_t index);

/* The tokens point into `value`. */
void json_tokens_append_value(struct json_tokens *tokens, const char *key, const json_t *value);

static inline const struct json_token *json_token_get_next(const struct json_token *token)
{
    return token + 1 + token->descendant_count;
}

/* A loop over the direct children of an array or an object. */
// NOLINTBEGIN(bugprone-macro-parentheses): `child` is a declarator
#define FOR_EACH_CHILD(child, parent)                                                        \
    for (const struct json_token *child = (parent) + 1; child < json_token_get_next(parent); \
         child = json_token_get_next(child))
// NOLINTEND(bugprone-macro-parentheses)

json_t *json_token_build_value(const struct json_token *token);

#endif
