/* The decisions made about a source before any of it is packed: which columns are targets, which
 * rows train and which validate, and how each remaining column is encoded. In that order, so that
 * no scale or category is learnt from a validation row. */
#pragma once

#include "core/text.h"
#include "trainer/data/encoding.h"

struct selection {
    uint32_t *rows;
    size_t count;
};

struct scheme {
    const struct source *source;
    const struct data_options *options;
    struct encoding encoding;
    struct selection train, validation;
    bool *is_training; /* [rows] */
    bool *is_taken;    /* [columns] as a target, or left out by the user */
    struct text account;
};

/* `validation_size` is a share below 1 or a number of rows; NaN for the default. Clear the scheme
 * even after a failure. */
bool scheme_make(struct scheme *scheme, const struct source *source,
                 const struct data_options *options, double validation_size, struct error *error);
void scheme_clear(struct scheme *scheme);

/* Its stages, in order. The first also chooses the task, and learns the classes. */
bool scheme_choose_targets(struct scheme *scheme, struct error *error);
bool scheme_split(struct scheme *scheme, double size, struct error *error);
void scheme_scale_targets(struct scheme *scheme);
bool scheme_choose_features(struct scheme *scheme, struct error *error);

/* The source that holds the targets: `source` itself, or its labels. */
const struct source *targets_of(const struct encoding *encoding, const struct source *source);

/* Whether a value counts as no target, so that its row cannot be used. */
bool target_is_missing(const struct feature *target, const struct value *value);
