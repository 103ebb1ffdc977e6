#include "core/json.h"

#include "core/file.h"
#include "core/memory.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { JSON_FILE_LIMIT = 16 << 20 };

static void add_quoted(struct text *text, const char *string, size_t length)
{
    text_add(text, "\"", 1);
    size_t plain = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = string[i];
        if (byte >= ' ' && byte != '"' && byte != '\\' && byte != 0x7f)
            continue;
        text_add(text, string + plain, i - plain);
        plain = i + 1;
        if (byte == '"' || byte == '\\' || byte == '\n')
            text_add(text, (char[]){'\\', byte == '\n' ? 'n' : (char)byte}, 2);
        else
            text_printf(text, "\\u%04x", byte);
    }
    text_add(text, string + plain, length - plain);
    text_add(text, "\"", 1);
}

void text_add_comma(struct text *text)
{
    char last = text->bytes[text->length - 1];
    if (last != '[' && last != '{')
        text_add_string(text, ",");
}

void text_add_key(struct text *text, const char *key)
{
    text_add_comma(text);
    add_quoted(text, key, strlen(key));
    text_add_string(text, ":");
}

static void add_object(struct text *text, const json_t *object)
{
    const char *key;
    json_t *member;
    text_add_string(text, "{");
    json_object_foreach ((json_t *)object, key, member) {
        text_add_key(text, key);
        text_add_json(text, member);
    }
    text_add_string(text, "}");
}

static void add_array(struct text *text, const json_t *array)
{
    text_add_string(text, "[");
    for (size_t i = 0; i < json_array_size(array); i++) {
        text_add_comma(text);
        text_add_json(text, json_array_get(array, i));
    }
    text_add_string(text, "]");
}

void text_add_json(struct text *text, const json_t *value)
{
    if (json_is_object(value))
        add_object(text, value);
    else if (json_is_array(value))
        add_array(text, value);
    else if (json_is_string(value))
        add_quoted(text, json_string_value(value), json_string_length(value));
    else if (json_is_integer(value))
        text_add_integer(text, json_integer_value(value));
    else if (json_is_real(value))
        text_add_real(text, json_real_value(value));
    else if (json_is_boolean(value))
        text_add_string(text, json_is_true(value) ? "true" : "false");
    else
        text_add_string(text, "null");
}

char *json_text(const json_t *value)
{
    struct text text = {};
    text_add_json(&text, value);
    return text_take(&text);
}

struct brief json_brief(const json_t *value)
{
    AUTO_FREE char *whole = json_text(value);
    struct brief brief;
    if ((size_t)snprintf(brief.text, sizeof brief.text, "%s", whole) >= sizeof brief.text)
        memcpy(brief.text + sizeof brief.text - sizeof "...", "...", sizeof "...");
    return brief;
}

json_t *json_finite(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

double json_number_or_nan(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

/* The length of the character at `bytes`, or 0 if no valid one starts there. */
static size_t character_length(const char *bytes, size_t available)
{
    unsigned char first = bytes[0];
    if (first < 0x80)
        return first != '\0';
    size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    AUTO_JSON json_t *valid = length <= available ? json_stringn(bytes, length) : nullptr;
    return valid ? length : 0;
}

json_t *json_lossy_bytes(const char *bytes, size_t length)
{
    AUTO_TEXT struct text text = {};
    text_add_string(&text, "");
    for (size_t start = 0, end = 0; end < length; start = ++end) {
        for (size_t valid; end < length && (valid = character_length(bytes + end, length - end));)
            end += valid;
        text_add(&text, bytes + start, end - start);
        text_add_string(&text, end < length ? "\ufffd" : "");
    }
    return json_stringn_nocheck(text.bytes, text.length);
}

json_t *json_lossy(const char *string)
{
    return string ? json_lossy_bytes(string, strlen(string)) : json_null();
}

bool json_same(const json_t *a, const json_t *b)
{
    if (json_is_number(a) && json_is_number(b) && json_typeof(a) != json_typeof(b))
        return json_number_value(a) == json_number_value(b);
    if (json_is_array(a) && json_is_array(b)) {
        for (size_t i = 0; i < json_array_size(a); i++)
            if (!json_same(json_array_get(a, i), json_array_get(b, i)))
                return false;
        return json_array_size(a) == json_array_size(b);
    }
    if (json_is_object(a) && json_is_object(b)) {
        const char *key;
        json_t *member;
        json_object_foreach ((json_t *)a, key, member)
            if (!json_same(member, json_object_get(b, key)))
                return false;
        return json_object_size(a) == json_object_size(b);
    }
    return a == b || json_equal(a, b);
}

/* What people who know Python or JavaScript write, going by the token at which reading stopped. */
static const char *advice_on(const json_error_t *cause)
{
    static const char *const slips[][2] = {
        {"@(string or '}' expected near '}'|unexpected token near ']')",
         "; JSON has no comma after the last item"},
        {"* near '[/#]'", "; JSON has no comments"},
        {"* near '''", "; JSON needs double quotes"},
        {"* near '@(True|False|None)'", "; JSON spells them true, false and null"},
    };
    for (size_t i = 0; i < COUNT(slips); i++)
        if (fnmatch(slips[i][0], cause->text, FNM_EXTMATCH) == 0)
            return slips[i][1];
    return "";
}

json_t *json_read_file(const char *path, struct error *error)
{
    AUTO_TEXT struct text text = {};
    if (!file_read(path, JSON_FILE_LIMIT, &text, error)) {
        error->kind = ERROR_INVALID;
        return nullptr;
    }
    if (memchr(text.bytes, '\0', text.length)) {
        fail(error, "%s: not UTF-8 text; if it is UTF-16, save it as UTF-8", path);
        return nullptr;
    }
    if (strncmp(text.bytes, "\ufeff", strlen("\ufeff")) == 0)
        text_drop(&text, strlen("\ufeff"));
    json_error_t cause;
    json_t *value = json_loadb(text.bytes, text.length, JSON_REJECT_DUPLICATES, &cause);
    if (!value)
        fail(error, "%s:%d:%d: not valid JSON: %s%s", path, cause.line, cause.column, cause.text,
             advice_on(&cause));
    return value;
}
