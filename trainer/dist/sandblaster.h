/* --distribute sandblaster (Dean et al. 2012). The first ranks are servers: each runs the trainer's
 * L-BFGS on its own shard of every vector, in step with the others, and only dot products pass
 * between them. Each gradient that L-BFGS asks for is a round, in which every rank fetches the
 * weights once and works on the portions that rank 0 hands out.
 *
 * A portion's gradient is the same whoever computes it. So each server just adds the first copy
 * that reaches it, and it is counted once even if servers take it from different ranks. */
#pragma once

#include "trainer/dist/portions.h"
#include "trainer/dist/shards.h"

enum {
    /* To a server: its shard of the first weights, after `round` epochs and `step` steps. */
    KIND_SHARD = KIND_FIRST,
    /* To a server: run an iteration; and its answer, which has its shard of the new weights. */
    KIND_ITERATE,
    KIND_ITERATED,
    /* To a server: the round has ended, with this score. */
    KIND_ROUND_OVER,
    /* To a worker: portion `index`, `count` rows from `first`, with `step` as the noise. */
    KIND_PORTION,
    KIND_GIVEN_BACK,
    /* To a server; and its answer, with the shard of its present round. */
    KIND_FETCH,
    KIND_WEIGHTS,
    /* To a server: a portion's gradient. To rank 0: a portion has been counted, with its score. */
    KIND_PUSH,
    KIND_RECEIPT,
};

enum { TO_VALIDATE = 1 }; /* a portion of the validation rows, which has no gradient */

struct worker {
    struct training *training;
    struct post *post;
    struct parcel parcel;
    struct heading portions[PORTIONS_HELD]; /* the first is in hand */
    size_t held, rows_done;
    uint64_t newest_round;  /* that it has heard of; portions of earlier ones are dropped */
    uint64_t weights_round; /* 0 if the shards that it has are of different rounds */
    size_t awaited_shards;
};

void worker_open(struct worker *worker, struct training *training, struct post *post);
void worker_close(struct worker *worker);
void worker_accept(struct worker *worker, struct heading portion);
void worker_absorb(struct worker *worker, const struct letter *weights);

/* Does a few milliseconds of work. False if there is none that it can do. */
bool worker_advance(struct worker *worker);
