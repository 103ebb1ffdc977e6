#include "core/numeral.h"

#include "core/memory.h"
#include "core/suggest.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"

/* Between groups of three digits, in one locale or another. */
static const char *const group_marks[] = {",", " ", "'", "_", "’", "\u00a0", "\u2009", "\u202f"};

/* Before a power, in C, in Fortran and in print. */
static const char *const power_marks[] = {"e", "E", "d", "D", "^", "*10^", "x10^", " x 10^"};

/* Each goes by its first spelling. Progress bars turn it/s into s/it. */
static const struct {
    bool is_time;
    const char *spellings[8];
} units[] = {
    {true, {"ns", "nsec", "nsecs", "nanosecond", "nanoseconds"}},
    {true, {"us", "µs", "μs", "usec", "usecs", "microsecond", "microseconds"}},
    {true, {"ms", "msec", "msecs", "millisecond", "milliseconds"}},
    {true, {"s", "sec", "secs", "second", "seconds"}},
    {true, {"min", "m", "mins", "minute", "minutes"}},
    {true, {"h", "hr", "hrs", "hour", "hours"}},
    {true, {"d", "day", "days"}},
    {false, {"B", "bytes"}},
    {false, {"kB", "KB"}},
    {false, {"it"}},
    {false, {"thousand"}},
    {false, {"million"}},
    {false, {"billion"}},
};

/* These may follow a prefix such as M or Gi, which is also a unit on its own. */
static const char *const prefixable[] = {"",    "B",  "b",    "bit",   "bits",
                                         "bps", "Hz", "FLOP", "FLOPs", "FLOPS"};

static const char *const multiples[] = {"k",  "K",  "M",        "G",       "T",      "Ki",
                                        "Mi", "Gi", "thousand", "million", "billion"};

static bool is_digit(char byte)
{
    return isdigit((unsigned char)byte);
}

bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

const char *numeral_read(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    bool is_decimal = text + strspn(text, DIGITS "+-.eE") >= end;
    bool is_nonfinite_word = !isfinite(*value) && !is_word_byte(*end);
    bool is_version_or_time = (*end == '.' || *end == ':') && is_digit(end[1]);
    return end > text && (is_decimal || is_nonfinite_word) && !is_version_or_time ? end : nullptr;
}

bool numeral_is_whole(const char *start, const char *end)
{
    return start + strspn(start, DIGITS "+-") >= end;
}

/* What follows the mark, if the text starts with it; else nothing. */
static const char *after(const char *text, const char *mark)
{
    return strncmp(text, mark, strlen(mark)) == 0 ? text + strlen(mark) : "";
}

static bool is_group(const char *text)
{
    return strspn(text, DIGITS) == 3;
}

bool numeral_goes_on(const char *start, const char *end)
{
    start += *start == '-' || *start == '+';
    size_t digits = strspn(start, DIGITS);
    bool is_whole = numeral_is_whole(start, end), may_be_grouped = digits <= 3 && *start != '0';
    /* 1.234,5 is one number, but 1.234,5.678 is two. */
    const char *decimals = after(end, ",");
    bool has_dotted_group = may_be_grouped && start + digits + 4 == end && is_group(end - 3) &&
                            !is_digit(*after(decimals + strspn(decimals, DIGITS), "."));
    if (is_digit(*end) || is_digit(*after(end, ".")) ||
        (is_digit(*decimals) && (is_whole || has_dotted_group)))
        return true;
    for (size_t i = 0; is_whole && may_be_grouped && i < COUNT(group_marks); i++)
        if (is_group(after(end, group_marks[i])))
            return true;
    for (size_t i = 0; i < COUNT(power_marks); i++) {
        const char *power = after(end, power_marks[i]);
        if (is_digit(power[*power == '-' || *power == '+']))
            return true;
    }
    return *after(end + (*end == ' '), "×");
}

static bool follows_digit(const char *line, const char *at, const char *mark)
{
    size_t length = strlen(mark);
    return (size_t)(at - line) > length && strncmp(at - length, mark, length) == 0 &&
           is_digit(*(at - length - 1));
}

bool numeral_began_earlier(const char *line, const char *start, const char *end)
{
    static const char *const joints[] = {"", ".", "e", "E", "e-", "E-", "e+", "E+", "m", "h"};
    for (size_t i = 0; i < COUNT(joints); i++)
        if (follows_digit(line, start, joints[i]))
            return true;
    /* A plain space parts two numbers more often than it groups digits. */
    for (size_t i = 0; is_group(start) && i < COUNT(group_marks); i++)
        if (*group_marks[i] != ' ' && follows_digit(line, start, group_marks[i]))
            return true;
    bool has_minus = start > line && start[-1] == '-' &&
                     (start - 1 == line || !(is_word_byte(start[-2]) || start[-2] == '-'));
    return has_minus || (numeral_is_whole(start, end) && follows_digit(line, start, ","));
}

struct unit numeral_unit(const char *text)
{
    struct unit unit = {};
    const char *word = text + strspn(text, " \t"), *end = word;
    while (is_word_byte(*end) && !is_digit(*end))
        end++;
    /* In "mean 3 min: 1" and "loss 3 h1 2", the word after the number is the next one's name. */
    bool is_name = *end == ':' || end[strspn(end, " ")] == '=' || (word > text && is_digit(*end));
    if (end == word || is_name || (size_t)(end - word) >= sizeof unit.name)
        return unit;
    memcpy(unit.name, word, end - word);
    unit.length = end - text;
    for (size_t i = 0; i < COUNT(units); i++) {
        const char *const *spellings = units[i].spellings;
        for (size_t k = 0; k < COUNT(units[i].spellings) && spellings[k]; k++) {
            if (strcmp(unit.name, spellings[k]) == 0) {
                snprintf(unit.name, sizeof unit.name, "%s", spellings[0]);
                unit.is_time = units[i].is_time;
                return unit;
            }
        }
    }
    const char *base = unit.name;
    if (strchr("kKMGTP", *base))
        base += 1 + (base[1] == 'i');
    return name_index(base, prefixable, COUNT(prefixable)) >= 0 ? unit : (struct unit){};
}

static bool is_multiple(const struct unit *unit)
{
    return name_index(unit->name, multiples, COUNT(multiples)) >= 0;
}

bool units_differ(const struct unit *one, const struct unit *other)
{
    bool both_count = (*one->name && *other->name) || is_multiple(one) || is_multiple(other);
    return both_count && strcmp(one->name, other->name) != 0;
}
