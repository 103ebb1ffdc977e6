#include "trainer/option_value.h"

#include "core/memory.h"
#include "core/suggest.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { MOST_CHOICES = 8 };

static bool read_number(const struct option *option, const char *text, double *number,
                        struct error *error)
{
    bool whole = option->kind != OPTION_REAL;
    char *end;
    double value = *number = strtod(text, &end);
    if (end != text && !*end && (!whole || value == floor(value)) &&
        (option->above ? value > option->low : value >= option->low) &&
        (option->below ? (float)value < option->high : value <= option->high))
        return true;
    return fail(error, "expected a %snumber %s %.16g and %s %.16g, got \"%.80s\"",
                whole ? "whole " : "", option->above ? "above" : "at least", option->low,
                option->below ? "below" : "at most", option->high, text);
}

static bool read_count(const struct option *option, const char *text, size_t *count,
                       struct error *error)
{
    double number;
    if (!read_number(option, text, &number, error))
        return false;
    *count = (size_t)number;
    return true;
}

static bool read_choice(const struct option *option, const char *text, int *choice,
                        struct error *error)
{
    AUTO_FREE char *list = xstrdup(option->value);
    const char *names[MOST_CHOICES];
    size_t count = 0;
    for (char *rest = list; rest; count++) {
        names[count] = strsep(&rest, "|");
        if (strcasecmp(names[count], text) == 0) {
            *choice = (int)count;
            return true;
        }
    }
    return fail_unknown(error, "choice", text, names, count);
}

static bool read_unit_list(const struct option *option, const char *text, struct unit_list *list,
                           struct error *error)
{
    AUTO_FREE char *copy = xstrdup(text);
    list->count = 0;
    for (char *rest = copy; rest; list->count++) {
        if (list->count == MOST_HIDDEN_LAYERS)
            return fail(error, "the limit is %d layers", MOST_HIDDEN_LAYERS);
        if (!read_count(option, strsep(&rest, ","), &list->units[list->count], error))
            return fail_within(error, "in a list such as 256,128");
    }
    return true;
}

static bool says_yes(const char *text)
{
    return !*text || strcasecmp(text, "true") == 0;
}

static bool says_no(const char *text)
{
    return strcasecmp(text, "false") == 0;
}

static bool read_flag(const char *text, bool *flag, struct error *error)
{
    *flag = says_yes(text) || strcmp(text, "1") == 0;
    return *flag || says_no(text) || strcmp(text, "0") == 0 ||
           fail(error, "expected true or false, got \"%.80s\"", text);
}

bool option_read(const struct option *option, const char *text, struct options *options,
                 struct error *error)
{
    void *field = (char *)options + option->offset;
    if (!*text && option->kind < OPTION_FLAG)
        return fail(error, "needs a value: --%s %s", option->name, option->value);
    switch (option->kind) {
    case OPTION_TEXT:
        *(const char **)field = text;
        return true;
    case OPTION_CHOICE:
        return read_choice(option, text, field, error);
    case OPTION_COUNT:
        return read_count(option, text, field, error);
    case OPTION_REAL:
        return read_number(option, text, field, error);
    case OPTION_UNIT_LIST:
        return read_unit_list(option, text, field, error);
    case OPTION_FLAG:
        return read_flag(text, field, error);
    case OPTION_OPTIONAL_COUNT:
        *(size_t *)field = says_yes(text) ? option->alone : 0;
        return says_yes(text) || says_no(text) || read_count(option, text, field, error);
    case OPTION_OPTIONAL_FILE:
        *(struct optional_file *)field = (struct optional_file){
            !says_no(text), says_yes(text) || says_no(text) ? nullptr : text};
        return true;
    }
    unreachable();
}
