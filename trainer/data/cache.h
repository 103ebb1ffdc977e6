/* Images kept as files in the user's private cache folder, and mapped by every trial. */
#pragma once

#include "trainer/data/image.h"

struct held_image {
    char *bytes;
    size_t mapped_size; /* 0 if the bytes are allocated instead */
};

/* Maps the recipe's image, and builds it first if it is absent or its files have changed. Where
 * nothing can be cached, as with a pipe or a full disk, the image stays in memory. */
bool cache_get(struct held_image *image, const struct recipe *recipe, struct error *error);
void cache_release(struct held_image *image);
