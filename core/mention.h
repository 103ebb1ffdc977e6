/* Finds "name = number" and its many spellings in a line of a program's output. */
#pragma once

#include <stdbool.h>

enum mention {
    MENTION_NONE,
    MENTION_FOUND,
    MENTION_TWICE,
    MENTION_UNCLEAR, /* 1,234 or 1.2M or 1m30s or 0.4/0.5 */
};

/* The name matches whole and in its own case, and 3/4 is a fraction. */
enum mention mention_of_metric(const char *line, const char *name, double *value);

/* The unit of time or size after a metric's value, or NULL. The same unit is the same pointer. */
const char *mention_of_unit(const char *line, const char *name);

/* The number after "step" or else "epoch", in any case; 3/10 is 3. NaN if there is none. */
double mention_of_step(const char *line);

/* A number at the start of `text`, as it would be read after a metric's name. */
enum mention mention_of_number(const char *text, double *value);
