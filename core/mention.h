/* Finds "name = number" and its many spellings in a line of a program's output. */
#pragma once

#include "core/numeral.h"

enum mention_kind {
    MENTION_NONE,
    MENTION_BLANK, /* None or N/A, where a number could be; the rest have a number */
    MENTION_FOUND,
    MENTION_TWICE,
    MENTION_UNCLEAR, /* 1,234 or 1.2M or 1m30s or 0.4/0.5 */
    MENTION_CUT,     /* a pattern took a part of a number */
};

struct mention {
    enum mention_kind kind;
    double value;
    struct unit unit;
};

/* The name matches whole and in its own case, and 3/4 is a fraction. */
struct mention mention_of_metric(const char *line, const char *name);

/* The number after "step" or else "epoch", in any case; 3/10 is 3. NaN if there is none. */
double mention_of_step(const char *line);

/* A number at the start of `text`, as it would be read after a metric's name. */
struct mention mention_of_number(const char *text);
