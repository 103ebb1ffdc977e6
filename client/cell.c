#include "client/cell.h"

#include "client/format.h"
#include "client/glob.h"
#include "client/terminal.h"
#include "core/fields.h"
#include "core/memory.h"

#include <csv.h>
#include <math.h>
#include <string.h>
#include <utf8proc.h>

static bool starts_formula(const char *string)
{
    return *string && strchr("=+-@", *string);
}

/* One line of plain text. A space at either end is spelled out, since readers trim those. */
static void add_defused(struct text *text, const char *string)
{
    AUTO_TEXT struct text line = {};
    for (const char *at = string; *at; at++) {
        if ((*at == ' ' || *at == '\n') && (at == string || !at[1]))
            text_printf(&line, "\\x%02x", *at);
        else
            text_add(&line, *at == '\n' ? " " : at, 1);
    }
    text_add_string(text, starts_formula(string) ? "'" : "");
    text_add_visible(text, line.length ? line.bytes : "", "");
}

void text_add_cell(struct text *text, const json_t *value)
{
    if (!value || json_is_number(value)) {
        text_add_value(text, value);
        return;
    }
    AUTO_TEXT struct text plain = {}, field = {};
    text_add_value(&plain, value);
    add_defused(&field, plain.bytes);
    /* Spreadsheets in much of the world split at semicolons, so those are quoted too. */
    if (field.length && !strpbrk(field.bytes, ",;\" ")) {
        text_add(text, field.bytes, field.length);
        return;
    }
    size_t length = csv_write(nullptr, 0, field.bytes, field.length);
    AUTO_FREE char *quoted = xmalloc(length);
    text_add(text, quoted, csv_write(quoted, length, field.bytes, field.length));
}

bool cell_spells(const char *cell, const char *string)
{
    if (strcmp(cell, string) == 0)
        return true;
    AUTO_TEXT struct text defused = {};
    add_defused(&defused, string);
    return strcmp(cell, defused.bytes) == 0;
}

const char *cell_text(const char *cell)
{
    return cell + (*cell == '\'' && starts_formula(cell + 1));
}

json_t *cell_as_written(const char *cell)
{
    json_t *value = json_loads(cell, JSON_DECODE_ANY, nullptr);
    if (!*cell || (value && !json_is_string(value)))
        return value;
    json_decref(value);
    return json_lossy(cell_text(cell));
}

static bool is_whole(double number)
{
    return number == floor(number) && fabs(number) <= LARGEST_INTEGER;
}

/* JSON, or else a tuple, list or dict as Python prints it: (128,) and ['a', 'b']. */
static json_t *structure(const char *cell)
{
    static const char python[] = "()'", json[] = "[]\"";
    json_t *value = json_loads(cell, JSON_DECODE_ANY, nullptr);
    if (value)
        return value;
    AUTO_FREE char *copy = xstrdup(cell);
    for (char *at = copy; (at = strpbrk(at, python));) {
        if (*at == ')' && at > copy && at[-1] == ',')
            at[-1] = ' ';
        *at = json[strchr(python, *at) - python];
    }
    return json_loads(copy, 0, nullptr);
}

/* What the text means if it is not taken as a string. */
static json_t *literal(const char *cell, double number)
{
    if (isfinite(number))
        return is_whole(number) ? json_integer((json_int_t)number) : json_real(number);
    if (strcasecmp(cell, "true") == 0 || strcasecmp(cell, "false") == 0)
        return json_boolean(strcasecmp(cell, "true") == 0);
    if (strcasecmp(cell, "none") == 0)
        return json_null();
    return structure(cell);
}

/* The other ways of writing true and false; else nullptr. */
static json_t *truth(const char *cell, double number)
{
    if (number == 1 || matches_any_case("@(yes|on)", cell))
        return json_true();
    if (number == 0 || matches_any_case("@(no|off)", cell))
        return json_false();
    return nullptr;
}

static bool look_alike(const char *first, const char *second)
{
    AUTO_FREE utf8proc_uint8_t *one = utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)first);
    AUTO_FREE utf8proc_uint8_t *other = utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)second);
    return one && other && strcmp((char *)one, (char *)other) == 0;
}

/* The one listed string that differs from the text only in case or Unicode form, or nullptr. */
static json_t *lookalike_string(const json_t *values, const char *cell)
{
    json_t *found = nullptr, *value;
    size_t index;
    json_array_foreach (values, index, value) {
        if (!json_is_string(value) || !look_alike(json_string_value(value), cell))
            continue;
        if (found)
            return nullptr;
        found = value;
    }
    return found;
}

static json_t *spelled_string(const json_t *values, const char *cell)
{
    json_t *value;
    size_t index;
    json_array_foreach (values, index, value)
        if (json_is_string(value) && cell_spells(cell, json_string_value(value)))
            return value;
    return nullptr;
}

static json_t *same_value(const json_t *values, const json_t *meaning)
{
    json_t *value;
    size_t index;
    json_array_foreach (values, index, value)
        if (json_same(value, meaning))
            return value;
    return nullptr;
}

/* The surest reading comes first, since "1", "10%" or "NA" may themselves be listed. */
static json_t *listed_value(const json_t *values, const char *cell, double number)
{
    json_t *value = spelled_string(values, cell);
    AUTO_JSON json_t *meaning = value ? nullptr : literal(cell, number);
    value = value ? value : same_value(values, meaning);
    value = value ? value : lookalike_string(values, cell);
    return value ? value : same_value(values, truth(cell, number));
}

json_t *cell_to_value(const struct parameter *parameter, const char *cell, double number,
                      struct error *error)
{
    json_t *listed = parameter->values ? listed_value(parameter->values, cell, number) : nullptr;
    if (listed)
        return json_incref(listed);
    if (isfinite(number) && parameter->type == PARAMETER_FLOAT)
        return json_real(number);
    if (parameter->type == PARAMETER_INT ? is_whole(number)
                                         : isfinite(number) && parameter_is_ordered(parameter))
        return literal(cell, number);
    AUTO_JSON json_t *string = json_lossy(cell);
    if (parameter->type == PARAMETER_INT)
        fail(error, "expected a whole number, got %s", json_brief(string).text);
    else
        parameter_from_json(parameter, string, &(double){0}, error);
    return nullptr;
}
