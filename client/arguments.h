/* hpsctl's command line. Options may stand anywhere, and a negative number is an operand, as in
 * `hpsctl tell study 3 -0.5`; getopt would take it for an option. */
#pragma once

#include "client/subcommand.h"

struct arguments {
    const struct subcommand *subcommand; /* nullptr only with `help` or `version` */
    const char *folder;
    bool json, help, version;
    bool options_ended; /* by -- */
    const char **operands;
    size_t count;
    const char *values[MOST_OPTIONS]; /* in the order of the subcommand's options */
};

/* Clear it even after a failure. */
bool arguments_parse(struct arguments *arguments, char **words, struct error *error);
void arguments_clear(struct arguments *arguments);

/* The value of one of the subcommand's options, "" for a flag, or nullptr if it was not given. */
const char *arguments_option(const struct arguments *arguments, const char *name);

/* Each leaves `*value` as it is if the option was not given. */
bool arguments_integer(const struct arguments *arguments, const char *name, int64_t least,
                       int64_t most, int64_t *value, struct error *error);
bool arguments_seconds(const struct arguments *arguments, const char *name, double *value,
                       struct error *error);

/* Whether all of the text is a number; "nan" and "inf" are. If not, `*number` is NaN. */
bool number_from_text(const char *text, double *number);

/* The path to read for an operand, which is "-" for standard input. */
const char *input_path(const char *operand);
