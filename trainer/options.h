/* The command line. One table gives each option's name, type, range, place and help. What is not
 * given stays zero here: the defaults depend on the data, and plan_make settles them. */
#pragma once

#include "trainer/dist/distribution.h"
#include "trainer/net/learner.h"
#include "trainer/optim/optimizer.h"

enum { MOST_OPTIONS = 64, MOST_HIDDEN_LAYERS = MOST_LAYERS / 2 };

enum net_kind { NET_MLP, NET_RNN };

struct unit_list {
    size_t count;
    size_t units[MOST_HIDDEN_LAYERS];
};

/* An option that may stand alone or name a file. */
struct optional_file {
    bool wanted;
    const char *path;
};

struct options {
    struct data_options data;
    struct optional_file test;

    enum net_kind net;
    struct unit_list hidden;
    size_t layers, units;
    enum activation activation;
    struct initialization initialization;
    size_t pretrain; /* epochs for each layer */

    struct optimizer_settings optimizer;
    struct regularization regularization;

    size_t seed, threads;
    const char *kernels, *save, *model;
    struct optional_file resume;
    bool train_error;
    struct distribution_settings distribution;

    const char *given[MOST_OPTIONS]; /* each option's text, in the table's order */
};

/* The options point into the arguments, which must outlive them. */
bool options_parse(struct options *options, const char *const *arguments, size_t count,
                   struct error *error);

bool options_given(const struct options *options, const char *name);

/* As if it had been given, so that a saved model records it. `text` must be valid, and last. */
void options_set(struct options *options, const char *name, const char *text);

/* What was given and describes the model, as arguments that each end in a NUL. */
char *options_record(const struct options *options, size_t *size);

/* Takes from such a record whatever was not given. */
bool options_inherit(struct options *options, const char *record, size_t size, struct error *error);

/* Says which of the given options mean nothing to this training, or to `hpstrain predict`. */
void options_print_ignored(const struct options *options, bool predicting, FILE *stream);

void options_print_help(FILE *stream);
