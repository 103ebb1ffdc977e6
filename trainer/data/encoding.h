/* How a source's columns become a net's inputs and targets, and its outputs become the user's
 * labels and units again. Learnt from the training rows, and saved with the model. */
#pragma once

#include "trainer/data/blob.h"
#include "trainer/data/dataset.h"
#include "trainer/data/date.h"
#include "trainer/data/vocabulary.h"

/* A number becomes (number - offset) * gain, and 0 if missing. A date is a number of days, with
 * its phases as last inputs. A category becomes a 1 among zeros, and all zeros if it is missing or
 * was not seen in training. */
struct feature {
    char *name;    /* empty if the file had no header */
    size_t column; /* in the file that it was learnt from */
    double offset, gain;
    enum date_style dates;
    unsigned idle_cycles;         /* for date_phases */
    bool flags_missing;           /* a second input is 1 where the number is missing */
    struct vocabulary categories; /* empty for a number */
    size_t position;              /* of its first input */
};

struct encoding {
    enum task task;
    size_t columns;      /* of the file that it was learnt from */
    bool named, sparse;  /* likewise */
    char decimal_mark;   /* likewise */
    bool targets_inside; /* they were among those columns, not in a file of labels */
    size_t steps;
    float pixel_gain; /* of all features, if they are on one scale from 0 to 1; else 0 */
    struct feature *features, *targets;
    size_t feature_count, target_count;
    size_t width; /* inputs in a row */
};

/* Gives each feature its position, and the encoding its width. */
void encoding_place(struct encoding *encoding);
size_t encoding_outputs(const struct encoding *encoding);

void encoding_save(const struct encoding *encoding, struct blob *blob);
bool encoding_load(struct encoding *encoding, const char *bytes, size_t size, struct error *error);
void encoding_print(const struct encoding *encoding, const float *outputs, FILE *stream);

void encoding_clear(struct encoding *encoding);
