/* Values, times and commands as people read them. */
#pragma once

#include "core/json.h"

/* A string as it is, and anything else as JSON; nothing for nullptr. */
void text_add_value(struct text *text, const json_t *value);

/* The same for reading: a whole real has no ".0" and, unless `exact`, others keep five digits. */
void text_add_figure(struct text *text, const json_t *value, bool exact);

/* The number with only so many significant digits. */
double round_to_digits(double number, int digits);

/* Whether a spreadsheet may show the one for the other, with at least so many digits. */
bool is_rounded(double shown, double exact, int fewest_digits);

/* "9.4s", "3m32s", "2h05m" or "3d04h". Use as format_duration(seconds).text. */
struct duration {
    char text[32];
};
struct duration format_duration(double seconds);

/* Quoted where a shell would read it as anything but one plain word. */
void text_add_shell_word(struct text *text, const char *word);

/* A list of strings as a shell command. The caller frees it. */
char *format_command(const json_t *arguments);

/* A file's name without its folder and its extension. The caller frees it. */
char *path_stem(const char *path);

static inline const char *plural(json_int_t count)
{
    return count == 1 ? "" : "s";
}
