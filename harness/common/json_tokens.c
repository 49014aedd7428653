#include "common/json_tokens.h"

#include "common/allocation.h"

void json_tokens_append(struct json_tokens *tokens, struct json_token token)
{
    if (tokens->count == tokens->capacity) {
        tokens->capacity = 2 * tokens->capacity + 64;
        tokens->items = require_memory(reallocarray(tokens->items, tokens->capacity, sizeof token));
    }
    tokens->items[tokens->count++] = token;
}

void json_tokens_close_container(struct json_tokens *tokens, size_t index)
{
    tokens->items[index].descendant_count = (unsigned)(tokens->count - index - 1);
}

void json_tokens_append_value(struct json_tokens *tokens, const char *key, const json_t *value)
{
    struct json_token token = {.type = json_typeof(value), .key = key};
    if (json_is_integer(value))
        token.integer = json_integer_value(value);
    else if (json_is_real(value))
        token.real = json_real_value(value);
    else
        token.string = json_string_value(value);
    size_t index = tokens->count;
    json_tokens_append(tokens, token);
    for (size_t i = 0; i < json_array_size(value); i++)
        json_tokens_append_value(tokens, NULL, json_array_get(value, i));
    const char *name;
    json_t *member;
    json_object_foreach((json_t *)value, name, member)
    {
        json_tokens_append_value(tokens, name, member);
    }
    json_tokens_close_container(tokens, index);
}

static json_t *build_container(const struct json_token *token)
{
    json_t *container = token->type == JSON_OBJECT ? json_object() : json_array();
    FOR_EACH_CHILD (child, token) {
        if (token->type == JSON_OBJECT)
            json_object_set_new(container, child->key, json_token_build_value(child));
        else
            json_array_append_new(container, json_token_build_value(child));
    }
    return container;
}

json_t *json_token_build_value(const struct json_token *token)
{
    switch (token->type) {
    case JSON_OBJECT:
    case JSON_ARRAY:
        return build_container(token);
    case JSON_STRING:
        return json_string(token->string);
    case JSON_INTEGER:
        return json_integer(token->integer);
    case JSON_REAL:
        return json_real(token->real);
    case JSON_NULL:
        return json_null();
    default:
        return json_boolean(token->type == JSON_TRUE);
    }
}
