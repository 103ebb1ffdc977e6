/* An encoded data set as one block of memory with no pointers in it, so that the same bytes serve
 * as the cache file. Places are offsets from the header, which comes first; 0 means absent. */
#pragma once

#include "trainer/data/binding.h"
#include "trainer/data/origin.h"
#include "trainer/data/scheme.h"

enum part { PART_TRAIN, PART_VALIDATION, PART_TEST, PARTS };

struct image_rows {
    uint64_t count;
    uint64_t storage;
    uint64_t values, starts, positions, classes, targets, lengths;
    float least, greatest; /* of the inputs */
};

struct image_header {
    uint64_t task, width, steps, outputs, held_out;
    uint64_t target_scale, account, encoding, encoding_size;
    double pixel_gain;
    struct image_rows parts[PARTS];
};

/* What the options ask for, resolved. */
struct recipe {
    struct data_options options; /* its target is a column, or nullptr */
    struct origin origins[PARTS];
    double validation_size; /* as scheme_make takes it */
};

bool image_build(struct blob *image, const struct recipe *recipe, struct error *error);

/* An image of every row of `source` as the test part, without targets. */
bool image_build_to_predict(struct blob *image, const struct encoding *encoding,
                            const struct source *source, struct error *error);

/* Points `dataset` into the image. */
void image_view(const char *image, struct dataset *dataset);

/* Appends the encoded rows to the image. Without a `selection`, they are all rows that have a
 * target, or need none. */
bool image_pack(struct blob *image, struct image_rows *packed, const struct binding *binding,
                const struct selection *selection, struct error *error);
