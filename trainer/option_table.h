/* How an option is described. */
#pragma once

#include <stddef.h>

enum option_kind {
    OPTION_TEXT,
    OPTION_CHOICE,
    OPTION_COUNT,
    OPTION_REAL,
    OPTION_UNIT_LIST,
    /* These may stand without a value. */
    OPTION_FLAG,
    OPTION_OPTIONAL_COUNT,
    OPTION_OPTIONAL_FILE,
};

struct option {
    const char *name;
    const char *value; /* as the help shows it; a choice's names follow their enum's order */
    const char *help;
    enum option_kind kind;
    size_t offset; /* in struct options */
    double low, high;
    bool above, below;   /* the low or the high end is itself out of range */
    size_t alone;        /* what an optional count is without a value */
    unsigned methods;    /* a bit for each optimizer that it applies to; 0 for all */
    unsigned strategies; /* likewise for each value of --distribute */
    bool transient;      /* it concerns one run, and is not saved with the model */
    bool predicts;       /* it applies to `hpstrain predict` too */
    const char *topic;   /* the heading that the help puts before it */
};

extern const struct option option_table[];
extern const size_t option_count;
