/* Sandblaster's coordinator: which rank works on which rows of a batch. It knows nothing of MPI.
 *
 * Portions shrink towards the end of the batch, so that few are needed and yet all ranks finish
 * together. A rank holds two, so that it never waits for the next. When none is left, an idle rank
 * does again one that is still out, and the first answer counts. */
#pragma once

#include "trainer/kernels/kernels.h"

enum {
    PORTIONS_HELD = 2,
    PORTION_GRAIN = 256, /* rows */
    MOST_COPIES = 3,     /* of a portion, besides one by rank 0, which makes sure of it */
};

struct portion {
    size_t first, rows;
    size_t holders[MOST_COPIES + 1], copies;
    size_t receipts;
    struct score score;
};

struct portions {
    size_t ranks;
    size_t *held; /* [ranks] portions not yet given back, of this batch or an earlier one */
    struct portion *items;
    size_t count, capacity;
    size_t fresh; /* the first that nobody has had */
    size_t unfinished, receipts_needed;
};

void portions_open(struct portions *portions, size_t ranks);
void portions_close(struct portions *portions);

/* Cuts up a new batch. A portion is finished once it has so many receipts. */
void portions_start(struct portions *portions, size_t rows, size_t receipts_needed);

/* Whether there is something for that rank to do. */
bool portions_assign(struct portions *portions, size_t rank, size_t *index);
void portions_give_back(struct portions *portions, size_t rank);
void portions_receipt(struct portions *portions, size_t index, struct score score);

/* Over all portions, once they are finished. */
struct score portions_total(const struct portions *portions);
