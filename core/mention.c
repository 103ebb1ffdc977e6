#include "core/mention.h"

#include "core/memory.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"
#define BLANKS " \t"
#define MINUS_SIGN "\u2212"

/* How PyTorch and NumPy print a number that nobody unwrapped. */
static const char *const wrappers[] = {"tensor(", "np.float64(", "np.float32("};

static const char *const blank_words[] = {"None",      "null", "NULL", "nil",
                                          "undefined", "N/A",  "n/a",  "NA"};

/* Whether a name that starts at `at` is the end of a longer one, such as val_loss or train/loss. */
static bool continues_name(const char *line, const char *at)
{
    if (at == line || !is_word_byte(*at))
        return false;
    /* Progress bars are drawn with symbols from U+2000 on, which are no part of a name. */
    if (at - line >= 3 && (unsigned char)at[-3] == 0xe2)
        return false;
    bool ellipsis = at[-1] == '.' && at - line >= 2 && at[-2] == '.';
    return is_word_byte(at[-1]) || (strchr("/.-@", at[-1]) && !ellipsis);
}

/* Where the value starts after a name, or nullptr if nothing parts the two. */
static const char *skip_separator(const char *name_end)
{
    const char *start = name_end + (*name_end == '"' || *name_end == '\'');
    const char *at = start + strspn(start, BLANKS);
    at += *at == '=' || *at == ':';
    at += strspn(at, BLANKS);
    if (at == start)
        return nullptr;
    at += *at == '"' || *at == '\'';
    for (size_t i = 0; i < COUNT(wrappers); i++)
        if (strncmp(at, wrappers[i], strlen(wrappers[i])) == 0)
            return at + strlen(wrappers[i]);
    return at;
}

/* Whether a time has a second part, as in 1m30s, 1min 30s and "1 day, 2:30:00". */
static bool has_lesser_time(const char *start, const char *end, const struct unit *unit)
{
    const char *after_unit = end + unit->length;
    bool is_days = *unit->name == 'd';
    const char *next = after_unit + strspn(after_unit, is_days ? ", " : " ");
    if (!isdigit((unsigned char)*next) || !numeral_is_whole(start, end))
        return false;
    const char *next_end = next + strspn(next, DIGITS ".");
    struct unit lesser = numeral_unit(next_end);
    /* Keras follows a time with another for each step: 3s 6ms/step. */
    return next == after_unit || (is_days && *next_end == ':') ||
           (lesser.is_time && units_differ(&lesser, unit) && next_end[lesser.length] != '/');
}

/* Whether what follows a number changes its value, as in 1,234 and 1.2M and 1m30s. */
static bool is_unclear(const char *start, const char *end, const struct unit *unit)
{
    return numeral_goes_on(start, end) ||
           (*end && strchr("kKMGB", *end) && !is_word_byte(end[1])) ||
           (unit->is_time && has_lesser_time(start, end, unit));
}

static bool is_blank(const char *text)
{
    for (size_t i = 0; i < COUNT(blank_words); i++) {
        size_t length = strlen(blank_words[i]);
        if (strncmp(text, blank_words[i], length) == 0 && !is_word_byte(text[length]))
            return true;
    }
    return false;
}

struct mention mention_of_number(const char *text)
{
    struct mention mention = {.kind = MENTION_FOUND};
    text += strspn(text, BLANKS);
    bool is_negated = strncmp(text, MINUS_SIGN, strlen(MINUS_SIGN)) == 0;
    text += is_negated ? strlen(MINUS_SIGN) : 0;
    const char *end = numeral_read(text, &mention.value);
    /* The latter is a line of source, as warnings quote them. */
    if (!end || strncmp(end, " * ", strlen(" * ")) == 0)
        return (struct mention){.kind = is_blank(text) ? MENTION_BLANK : MENTION_NONE};
    mention.value *= is_negated ? -1 : 1;
    mention.unit = numeral_unit(end);
    if (is_unclear(text, end, &mention.unit))
        return (struct mention){.kind = MENTION_UNCLEAR};

    const char *slash = end + strspn(end, " ");
    const char *below = *slash == '/' ? slash + 1 + strspn(slash + 1, " ") : "";
    double denominator;
    if (!isdigit((unsigned char)*below) || !(end = numeral_read(below, &denominator)))
        return mention;
    mention.value /= denominator;
    if (!numeral_is_whole(below, end) || is_unclear(below, end, &mention.unit))
        mention.kind = MENTION_UNCLEAR;
    return mention;
}

/* As in "loss 3: 0.41", where the number belongs to the name. */
static bool is_label(const char *name_end, const char *number)
{
    const char *end = number + strspn(number, DIGITS);
    return name_end + strspn(name_end, BLANKS) == number && end > number &&
           (*end == ':' || *end == '=');
}

struct mention mention_of_metric(const char *line, const char *name)
{
    struct mention found = {.kind = MENTION_NONE};
    for (const char *at = line; (at = strstr(at, name)); at++) {
        const char *text = continues_name(line, at) ? nullptr : skip_separator(at + strlen(name));
        if (!text || is_label(at + strlen(name), text))
            continue;
        struct mention here = mention_of_number(text);
        if (here.kind > MENTION_BLANK && found.kind > MENTION_BLANK)
            return (struct mention){.kind = MENTION_TWICE};
        found = here.kind > found.kind ? here : found;
    }
    return found;
}

/* A count may have commas, as in 12,500. With a unit, it is the time that a step took. */
static double read_step(const char *text)
{
    if (!isdigit((unsigned char)*text))
        return NAN;
    char *end;
    double step = strtod(text, &end);
    for (bool is_count = numeral_is_whole(text, end);
         is_count && *end == ',' && strspn(end + 1, DIGITS) == 3;)
        step = 1000 * step + (double)strtol(end + 1, &end, 10);
    return isalpha((unsigned char)*end) && numeral_unit(end).is_time ? NAN : step;
}

double mention_of_step(const char *line)
{
    static const char *const names[] = {"step", "epoch"};
    for (size_t i = 0; i < COUNT(names); i++) {
        for (const char *at = line; (at = strcasestr(at, names[i])); at++) {
            const char *text =
                continues_name(line, at) ? nullptr : skip_separator(at + strlen(names[i]));
            if (!text || (at - line >= 4 && strncmp(at - 4, "per ", 4) == 0))
                continue;
            double step = read_step(text + (*text == '['));
            if (isfinite(step))
                return step;
        }
    }
    return NAN;
}
