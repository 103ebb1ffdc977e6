/* Turns a program's output into the lines that a terminal would end up showing: without colour
 * codes, and a line that was redrawn only as it was last drawn. */
#pragma once

#include "core/text.h"

enum escape { ESCAPE_NONE, ESCAPE_BEGUN, ESCAPE_CONTROL, ESCAPE_STRING };

/* One for each stream. Starts as {0}, but for `deliver` and `context`. */
struct lines {
    void (*deliver)(void *context, const char *line);
    void *context;
    struct text line;
    enum escape escape;
    bool returned; /* the cursor went back to the start, so the next character redraws */
};

void lines_feed(struct lines *lines, const char *bytes, size_t length);

/* Delivers a last line that has no newline, and frees the buffer. */
void lines_finish(struct lines *lines);
