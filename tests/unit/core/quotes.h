/* JSON with single quotes, which reads better inside C strings. */
#pragma once

#include "core/memory.h"
#include "core/spec.h"
#include "tests/unit/unit.h"

#include <string.h>

static inline json_t *parse(const char *text)
{
    AUTO_FREE char *copy = xstrdup(text);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    json_error_t cause;
    json_t *json = json_loads(copy, JSON_DECODE_ANY, &cause);
    if (!json)
        fail_msg("%s: %s", text, cause.text);
    return json;
}

static inline struct spec *parse_spec(const char *text)
{
    AUTO_JSON json_t *source = parse(text);
    struct error error;
    struct spec *spec = spec_parse(source, &error);
    if (!spec)
        fail_msg("%s: %s", text, error.message);
    return spec;
}

/* Takes over `actual`. */
static inline void assert_json(json_t *actual, const char *expected)
{
    AUTO_JSON json_t *wanted = parse(expected);
    AUTO_FREE char *actual_text = json_text(actual);
    AUTO_FREE char *wanted_text = json_text(wanted);
    json_decref(actual);
    assert_string_equal(actual_text, wanted_text);
}
