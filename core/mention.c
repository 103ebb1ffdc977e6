#include "core/mention.h"

#include "core/memory.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"
#define BLANKS " \t"

/* How PyTorch and NumPy print a number that nobody unwrapped. */
static const char *const wrappers[] = {"tensor(", "np.float64(", "np.float32("};

/* Programs choose among these by the size of a number. Each goes by its first spelling. */
static const char *const units[][4] = {
    {"ns"},
    {"us", "µs", "μs"},
    {"ms", "msec"},
    {"s", "sec", "second", "seconds"},
    {"min", "minute", "minutes"},
    {"h", "hour", "hours"},
    {"B", "bytes"},
    {"kB", "KB"},
    {"MB"},
    {"GB"},
    {"TB"},
    {"KiB"},
    {"MiB"},
    {"GiB"},
    {"TiB"},
};

static bool is_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || (unsigned char)letter >= 0x80;
}

/* Whether a name that starts at `at` is the end of a longer one, such as val_loss or train/loss. */
static bool continues_name(const char *line, const char *at)
{
    if (at == line || !is_word(*at))
        return false;
    /* Progress bars are drawn with symbols from U+2000 on, which are no part of a name. */
    if (at - line >= 3 && (unsigned char)at[-3] == 0xe2)
        return false;
    bool ellipsis = at[-1] == '.' && at - line >= 2 && at[-2] == '.';
    return is_word(at[-1]) || (strchr("/.-@", at[-1]) && !ellipsis);
}

/* Where the value starts after a name, or NULL if nothing parts the two. */
static const char *skip_separator(const char *name_end)
{
    const char *start = name_end + (*name_end == '"' || *name_end == '\'');
    const char *at = start + strspn(start, BLANKS);
    at += *at == '=' || *at == ':';
    at += strspn(at, BLANKS);
    if (at == start)
        return NULL;
    at += *at == '"' || *at == '\'';
    for (size_t i = 0; i < COUNT(wrappers); i++)
        if (strncmp(at, wrappers[i], strlen(wrappers[i])) == 0)
            return at + strlen(wrappers[i]);
    return at;
}

/* The end of the decimal number at `text`, or NULL. Units may follow it, as in 12ms. */
static const char *read_number(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    bool is_decimal = text + strspn(text, DIGITS "+-.eE") >= end;
    bool is_nonfinite_word = !isfinite(*value) && !is_word(*end);
    bool is_version_or_time = (*end == '.' || *end == ':') && isdigit((unsigned char)end[1]);
    return end > text && (is_decimal || is_nonfinite_word) && !is_version_or_time ? end : NULL;
}

static bool is_whole(const char *number, const char *end)
{
    return number + strspn(number, DIGITS "+-") >= end;
}

/* Whether what follows a number changes its value, as in 1,234 and 1.2M and 1m30s. */
static bool goes_on(const char *number, const char *end)
{
    if (*end == ',')
        return isdigit((unsigned char)end[1]) && is_whole(number, end);
    return *end && ((strchr("kKMGB", *end) && !is_word(end[1])) ||
                    (strchr("hm", *end) && isdigit((unsigned char)end[1])));
}

enum mention mention_of_number(const char *text, double *value)
{
    text += strspn(text, BLANKS);
    const char *end = read_number(text, value);
    /* The latter is a line of source, as warnings quote them. */
    if (!end || strncmp(end, " * ", strlen(" * ")) == 0)
        return MENTION_NONE;
    if (goes_on(text, end))
        return MENTION_UNCLEAR;
    const char *slash = end + strspn(end, " ");
    if (*slash != '/')
        return MENTION_FOUND;
    double denominator;
    const char *below = slash + 1 + strspn(slash + 1, " ");
    const char *below_end =
        isdigit((unsigned char)*below) ? read_number(below, &denominator) : NULL;
    if (!below_end)
        return MENTION_FOUND;
    *value /= denominator;
    return is_whole(below, below_end) ? MENTION_FOUND : MENTION_UNCLEAR;
}

/* As in "loss 3: 0.41", where the number belongs to the name. */
static bool is_label(const char *name_end, const char *number)
{
    const char *end = number + strspn(number, DIGITS);
    return name_end + strspn(name_end, BLANKS) == number && end > number &&
           (*end == ':' || *end == '=');
}

/* `number` receives where the value starts. */
static enum mention find_metric(const char *line, const char *name, const char **number,
                                double *value)
{
    enum mention found = MENTION_NONE;
    for (const char *at = line; (at = strstr(at, name)); at++) {
        const char *text = continues_name(line, at) ? NULL : skip_separator(at + strlen(name));
        double read;
        enum mention here = text && !is_label(at + strlen(name), text)
                                ? mention_of_number(text, &read)
                                : MENTION_NONE;
        if (here && found)
            return MENTION_TWICE;
        if (here) {
            found = here;
            *number = text + strspn(text, BLANKS);
            *value = read;
        }
    }
    return found;
}

enum mention mention_of_metric(const char *line, const char *name, double *value)
{
    return find_metric(line, name, &(const char *){NULL}, value);
}

/* In "mean 3 min: 1", the word after the number is the next one's name. */
static bool ends_unit(char next)
{
    return !is_word(next) && next != ':' && next != '=';
}

const char *mention_of_unit(const char *line, const char *name)
{
    const char *number;
    double value;
    if (!line || find_metric(line, name, &number, &value) != MENTION_FOUND)
        return NULL;
    const char *word = read_number(number, &value);
    word += strspn(word, BLANKS);
    for (size_t i = 0; i < COUNT(units); i++)
        for (size_t k = 0; k < COUNT(*units) && units[i][k]; k++)
            if (strncmp(word, units[i][k], strlen(units[i][k])) == 0 &&
                ends_unit(word[strlen(units[i][k])]))
                return units[i][0];
    return NULL;
}

double mention_of_step(const char *line)
{
    static const char *const names[] = {"step", "epoch"};
    for (size_t i = 0; i < COUNT(names); i++) {
        for (const char *at = line; (at = strcasestr(at, names[i])); at++) {
            const char *text =
                continues_name(line, at) ? NULL : skip_separator(at + strlen(names[i]));
            if (!text || (at - line >= 4 && strncmp(at - 4, "per ", 4) == 0))
                continue;
            text += *text == '[';
            double step = isdigit((unsigned char)*text) ? strtod(text, NULL) : NAN;
            if (isfinite(step))
                return step;
        }
    }
    return NAN;
}
