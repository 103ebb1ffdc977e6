/* What each of hpsctl's commands declares. Parsing, --help and completion all follow from it. */
#pragma once

#include "core/error.h"

#include <stddef.h>
#include <stdint.h>

enum { MOST_OPTIONS = 5 };
#define ANY_NUMBER SIZE_MAX

struct client;

struct option_type {
    const char *name;
    char letter;       /* or 0 */
    const char *value; /* what --help calls it; nullptr for a flag */
    const char *help;
};

struct subcommand {
    const char *name;
    const char *operands; /* as --help shows them */
    size_t least, most;   /* how many it takes */
    const char *summary;
    const char *examples; /* one a line */
    struct option_type options[MOST_OPTIONS];
    bool (*run)(struct client *client, struct error *error);
};

#define SUBCOMMANDS(X)                                                                             \
    X(init)                                                                                        \
    X(check)                                                                                       \
    X(submit)                                                                                      \
    X(status)                                                                                      \
    X(watch)                                                                                       \
    X(wait)                                                                                        \
    X(best)                                                                                        \
    X(trials)                                                                                      \
    X(logs)                                                                                        \
    X(importance)                                                                                  \
    X(report)                                                                                      \
    X(dashboard)                                                                                   \
    X(try)                                                                                         \
    X(rerun)                                                                                       \
    X(ask)                                                                                         \
    X(tell)                                                                                        \
    X(import)                                                                                      \
    X(pause)                                                                                       \
    X(resume)                                                                                      \
    X(kill)                                                                                        \
    X(cancel)                                                                                      \
    X(delete)                                                                                      \
    X(backup)

#define DECLARE_SUBCOMMAND(name) extern const struct subcommand subcommand_##name;
SUBCOMMANDS(DECLARE_SUBCOMMAND)

const struct subcommand *subcommand_find(const char *name, struct error *error);

/* For one command, or with nullptr for hpsctl as a whole. */
void subcommand_print_help(const struct subcommand *subcommand);
