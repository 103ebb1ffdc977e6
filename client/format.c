#include "client/format.h"

#include "client/terminal.h"
#include "core/memory.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

void text_add_value(struct text *text, const json_t *value)
{
    if (!value || json_is_string(value))
        text_add_string(text, value ? json_string_value(value) : "");
    else
        text_add_json(text, value);
}

void text_add_figure(struct text *text, const json_t *value, bool exact)
{
    double number = json_real_value(value);
    bool is_whole = number == floor(number) || (!exact && fabs(number) >= 1e4);
    if (json_is_real(value) && is_whole && fabs(number) < 1e9)
        text_printf(text, "%.0f", number);
    else if (json_is_real(value) && !exact)
        text_printf(text, "%.5g", number);
    else
        text_add_value(text, value);
}

double round_to_digits(double number, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, number);
    return strtod(text, nullptr);
}

bool is_rounded(double shown, double exact, int fewest_digits)
{
    const double noise = 2e-12; /* of 15 digits, and of parsers that are not exact */
    if (isnan(shown) || isnan(exact))
        return isnan(shown) == isnan(exact);
    if (fabs(shown - exact) > fabs(exact) * pow(10, 1 - fewest_digits)) /* spares the printing */
        return false;
    for (int digits = fewest_digits; digits < DBL_DIG; digits++)
        if (fabs(shown - exact) <= noise * fabs(exact) || shown == round_to_digits(exact, digits))
            return true;
    return false;
}

struct duration format_duration(double seconds)
{
    struct duration duration;
    char *text = duration.text;
    long whole = lround(fmin(seconds, 1e15));
    if (whole < MINUTE)
        snprintf(text, sizeof duration, "%.2gs", round(seconds * 1000) / 1000);
    else if (whole < HOUR)
        snprintf(text, sizeof duration, "%ldm%02lds", whole / MINUTE, whole % MINUTE);
    else if (whole < DAY)
        snprintf(text, sizeof duration, "%ldh%02ldm", whole / HOUR, whole % HOUR / MINUTE);
    else
        snprintf(text, sizeof duration, "%ldd%02ldh", whole / DAY, whole % DAY / HOUR);
    return duration;
}

static bool is_plain_word(const char *word)
{
    for (const char *at = word; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_-+=.,/:@%", *at))
            return false;
    return *word;
}

void text_add_shell_word(struct text *text, const char *word)
{
    if (is_plain_word(word)) {
        text_add_string(text, word);
        return;
    }
    AUTO_TEXT struct text visible = {}, quoted = {};
    text_add_visible(&visible, word, "");
    /* $'...' reads \x1b back as the character that it stands for. */
    bool has_controls = strcmp(visible.bytes, word) != 0;
    text_add_string(&quoted, has_controls ? "$'" : "'");
    for (; *word; word++) {
        if (*word == '\'')
            text_add_string(&quoted, has_controls ? "\\'" : "'\\''");
        else if (*word == '\\' && has_controls)
            text_add_string(&quoted, "\\\\");
        else
            text_add(&quoted, word, 1);
    }
    text_add_string(&quoted, "'");
    text_add_visible(text, quoted.bytes, "");
}

char *format_command(const json_t *arguments)
{
    struct text line = {};
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        text_add_string(&line, i ? " " : "");
        text_add_shell_word(&line, json_string_value(json_array_get(arguments, i)));
    }
    return text_take(&line);
}

char *path_stem(const char *path)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return dot && dot > name ? xasprintf("%.*s", (int)(dot - name), name) : xstrdup(name);
}
