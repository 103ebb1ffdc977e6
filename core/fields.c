#include "core/fields.h"

#include "core/suggest.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

json_t *field(const struct fields *fields, const char *key)
{
    json_t *member = json_object_get(fields->object, key);
    return json_is_null(member) ? nullptr : member;
}

bool field_fail(const struct fields *fields, const char *key, const char *format, ...)
{
    char message[sizeof fields->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const char *path = fields->path;
    return fail(fields->error, "%s%s%.200s%s%s", path, *path && key ? "." : "", key ? key : "",
                *path || key ? ": " : "", message);
}

static bool expected(const struct fields *fields, const char *key, const char *what)
{
    const json_t *got = key ? field(fields, key) : fields->object;
    return field_fail(fields, key, "expected %s, got %s", what, json_brief(got).text);
}

bool fields_only(const struct fields *fields, const char *const *keys, size_t count)
{
    if (!json_is_object(fields->object))
        return expected(fields, nullptr, "an object");
    const char *key;
    json_t *member;
    json_object_foreach (fields->object, key, member) {
        if (name_index(key, keys, count) < 0) {
            fail_unknown(fields->error, "key", key, keys, count);
            return field_fail(fields, key, "%s", fields->error->message);
        }
    }
    return true;
}

bool field_required(const struct fields *fields, const char *key)
{
    return field(fields, key) || field_fail(fields, key, "required, but missing");
}

bool field_bool(const struct fields *fields, const char *key, bool *value)
{
    const json_t *member = field(fields, key);
    if (member && !json_is_boolean(member))
        return expected(fields, key, "true or false");
    if (member)
        *value = json_is_true(member);
    return true;
}

bool field_number(const struct fields *fields, const char *key, double *value)
{
    const json_t *member = field(fields, key);
    if (member && !json_is_number(member))
        return expected(fields, key, "a number");
    if (member)
        *value = json_number_value(member);
    return true;
}

bool field_positive(const struct fields *fields, const char *key, double *value)
{
    if (field(fields, key) && !(json_number_or_nan(field(fields, key)) > 0))
        return expected(fields, key, "a number above 0");
    return field_number(fields, key, value);
}

bool field_integer(const struct fields *fields, const char *key, int64_t least, int64_t most,
                   int64_t *value)
{
    const json_t *member = field(fields, key);
    if (!member)
        return true;
    double number = json_number_or_nan(member);
    if (number != floor(number))
        return expected(fields, key, "a whole number");
    int64_t whole = json_is_integer(member) ? json_integer_value(member)
                                            : (int64_t)fmax(-0x1p62, fmin(0x1p62, number));
    if (whole < least || whole > most)
        return field_fail(fields, key, "must be at %s %" PRId64 ", got %s",
                          whole < least ? "least" : "most", whole < least ? least : most,
                          json_brief(member).text);
    *value = whole;
    return true;
}

bool field_string(const struct fields *fields, const char *key, const char **value)
{
    const json_t *member = field(fields, key);
    if (member && !json_string_length(member))
        return expected(fields, key, "some text in quotes");
    if (member)
        *value = json_string_value(member);
    return true;
}

bool field_strings(const struct fields *fields, const char *key, json_t **list)
{
    json_t *member = field(fields, key);
    if (!member)
        return true;
    bool strings = json_is_array(member);
    for (size_t i = 0; i < json_array_size(member); i++)
        strings &= json_is_string(json_array_get(member, i));
    *list = member;
    return strings || expected(fields, key, "a list of strings, such as [\"a\", \"b\"]");
}

bool field_choice(const struct fields *fields, const char *key, const char *const *names,
                  size_t count, int *index)
{
    const char *name = nullptr;
    if (!field_string(fields, key, &name))
        return false;
    if (!name || (*index = name_index(name, names, count)) >= 0)
        return true;
    fail_unknown(fields->error, key, name, names, count);
    return field_fail(fields, key, "%s", fields->error->message);
}
