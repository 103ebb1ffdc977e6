/* Everything that hpsctl prints passes through here, so that no name or value can act as a
 * terminal escape: control characters are spelled out, as \x1b. LC_CTYPE must be UTF-8. */
#pragma once

#include "core/json.h"

#include <stdio.h>

/* All zero for a file or a pipe. */
struct terminal {
    int width, height;
    bool colour;
};
struct terminal terminal_of(FILE *stream);

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_BAD, STYLE_BUSY, STYLE_WARNING };

/* Adds the string with its control characters, but for those in `kept`, spelled out. */
void text_add_visible(struct text *text, const char *string, const char *kept);

/* The columns that a visible string takes. */
int visible_width(const char *string);

/* Adds a visible string in a style, cut with an ellipsis if it is wider than `room`. Returns the
 * columns taken. */
int text_add_styled(struct text *text, const struct terminal *terminal, enum style style,
                    const char *string, int room);

/* Results go to standard output; progress, hints and errors are said on standard error. */
PRINTF_LIKE(1)
void show(const char *format, ...);
PRINTF_LIKE(1)
void say(const char *format, ...);

/* On standard output, without a newline. */
void print_json(const json_t *value);
