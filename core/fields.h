/* Typed members of a JSON object that a user wrote. Every error starts with the member's path.
 * A member that is absent or null leaves the output as it is, so set the default first. */
#pragma once

#include "core/json.h"

#include <stdint.h>

/* Doubles hold every integer up to here, and so do the JSON readers of all languages. */
constexpr int64_t LARGEST_INTEGER = (int64_t)1 << 53;

struct fields {
    json_t *object;
    const char *path; /* such as "parameters.lr"; "" at the top */
    struct error *error;
};

/* The member, or nullptr if it is absent or null. */
json_t *field(const struct fields *fields, const char *key);

/* Fails with the path of `key` before the message. With a nullptr key, the object's own path. */
PRINTF_LIKE(3)
bool field_fail(const struct fields *fields, const char *key, const char *format, ...);

/* It is an object, with no keys but these. */
bool fields_only(const struct fields *fields, const char *const *keys, size_t count);
#define FIELDS_ONLY(fields, ...)                                                                   \
    fields_only(fields, (const char *const[]){__VA_ARGS__},                                        \
                sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))

bool field_required(const struct fields *fields, const char *key);
bool field_bool(const struct fields *fields, const char *key, bool *value);
bool field_number(const struct fields *fields, const char *key, double *value);
bool field_positive(const struct fields *fields, const char *key, double *value);
bool field_integer(const struct fields *fields, const char *key, int64_t least, int64_t most,
                   int64_t *value);

/* A string that is not empty. It belongs to the object. */
bool field_string(const struct fields *fields, const char *key, const char **value);

/* A list of strings. It belongs to the object. */
bool field_strings(const struct fields *fields, const char *key, json_t **list);

/* One of `names`, as its index. */
bool field_choice(const struct fields *fields, const char *key, const char *const *names,
                  size_t count, int *index);
