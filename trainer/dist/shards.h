/* The flat vector cut into equal shards, and a gradient summed straight into a letter for each. */
#pragma once

#include "trainer/dist/post.h"

struct range {
    size_t first, size;
};

struct range shard_range(size_t size, size_t shard, size_t shards);

struct parcel {
    struct post *post;
    const struct space *space; /* of the whole vector */
    struct letter **letters;   /* [servers] nullptr while nothing has been added */
    bool fresh;
    float factor;
};

void parcel_open(struct parcel *parcel, struct post *post, const struct space *space);
void parcel_close(struct parcel *parcel);

/* An update that adds one whole gradient, times `factor`. */
struct update parcel_add(struct parcel *parcel, float factor);

/* Takes out a shard's letter. All are to be taken before anything more is added. */
struct letter *parcel_take(struct parcel *parcel, size_t shard);
void parcel_empty(struct parcel *parcel);

struct letter *letter_with_copy(struct post *post, const float *floats, size_t size);
