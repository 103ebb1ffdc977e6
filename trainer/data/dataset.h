/* Data as a net wants it: rows of scaled numbers, split into training, validation and test parts.
 *
 * A source is parsed, split and encoded once; after that every trial maps the same read-only
 * cache file. The split and the order of rows depend on the data alone, never on a seed, and the
 * training rows come shuffled, so any run of them is a fair sample. Inputs are stored as bytes,
 * floats or sparse entries, whichever is smallest, and gathered as floats a batch at a time.
 * Zeros in pixels and sparse files stay zero. An open data set is immutable: threads share it. */
#pragma once

#include "core/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum task { TASK_AUTO, TASK_CLASSIFY, TASK_REGRESS, TASK_AUTOENCODE };

/* All but `source` may be left zero. */
struct data_options {
    const char *source; /* a file, an IDX folder, "fashion-mnist", or a generated set */
    const char *target; /* a column's name or number, or a file of labels */
    const char *ignore; /* columns to leave out, with commas between */
    enum task task;
    bool sequences; /* read a three-dimensional array as rows of steps, for a recurrent net */
    const char *validation;  /* a share ("0.1"), a number of rows ("5000", "0"), or a file */
    bool test;               /* load the test part */
    const char *test_source; /* a file that is the test part, if the set has none of its own */
};

enum storage { STORAGE_BYTES, STORAGE_FLOATS, STORAGE_SPARSE };

struct rows {
    size_t count;
    size_t width;            /* floats in a gathered row: inputs, times steps for sequences */
    const int32_t *classes;  /* [count] when classifying */
    const float *targets;    /* [count][outputs], standardized, when regressing */
    const uint32_t *lengths; /* [count] steps in each sequence; the rest of its row is zero */

    /* For rows_gather. */
    enum storage storage;
    const void *values;
    float byte_scale;
    const uint64_t *starts;    /* [count + 1] where each sparse row's entries begin */
    const uint32_t *positions; /* each sparse entry's place in its row */
};

struct dataset {
    enum task task;  /* never TASK_AUTO */
    size_t inputs;   /* in a row, or in one step of a sequence */
    size_t steps;    /* of the longest sequence, laid out step after step; 0 for plain rows */
    size_t outputs;  /* classes, real targets, or an autoencoder's row width */
    bool unit_range; /* training inputs lie in [0, 1], so an autoencoder can end in a sigmoid */
    const float *target_scale; /* [outputs] when regressing: error * scale is in the user's units */

    struct rows train, validation, test; /* a part that is absent has no rows */
    uint64_t held_out; /* a digest of the validation rows if the source gave them; else 0 */

    const char *account;  /* lines that say what was made of the columns, or left out */
    const char *encoding; /* what was learnt from the training rows, to be saved with a model */
    size_t encoding_size;
};

struct dataset *dataset_open(const struct data_options *options, struct error *error);
void dataset_close(struct dataset *dataset);

/* Opens `options->source` as a saved model's encoding reads it. Its rows are the `test` part, in
 * the file's order and without targets; with `options->test`, they are the set's own test rows. */
struct dataset *dataset_open_to_predict(const struct data_options *options, const char *encoding,
                                        size_t encoding_size, struct error *error);

/* Whether a net would get the same inputs and targets from a saved encoding as from this data's. */
bool dataset_is_encoded_as(const struct dataset *dataset, const char *encoding,
                           size_t encoding_size);

/* Prints one line, in the user's labels or units, for a net's `outputs` (the highest names the
 * class). The data set must come from dataset_open_to_predict. */
void dataset_print_prediction(const struct dataset *dataset, const float *outputs, FILE *stream);

/* Writes `rows->width` floats for each of `count` rows, `stride` floats apart. The rows are
 * indices[first], indices[first + 1], ...; or first, first + 1, ... if `indices` is nullptr. */
void rows_gather(const struct rows *rows, const uint32_t *indices, size_t first, size_t count,
                 float *batch, size_t stride);
