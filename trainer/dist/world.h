/* The ranks of one training, and how they wait for each other.
 *
 * MPI's blocking calls spin for as long as they block, and never return if the other side has
 * died. So only non-blocking calls are used, with naps between the polls. */
#pragma once

#include "trainer/training.h"

#include <mpi.h>

struct world {
    size_t rank, ranks;
    size_t servers;  /* the first so many ranks hold the shards */
    double patience; /* seconds of silence after which a server is taken for lost */
    bool broken;     /* some rank will not come to MPI_Finalize */
};

/* Zero at the start of a wait. */
struct wait {
    double seconds;
    double last; /* on the steady clock */
    bool endless;
};

/* Yields the core at first, and then sleeps for longer and longer. Unless the wait is endless, one
 * that outlasts all patience many times over ends the job: a rank that it needs is gone. */
void world_nap(const struct world *world, struct wait *wait);

void world_await(const struct world *world, MPI_Request *request);

/* A group of ranks whose vectors are shards of one. */
struct group {
    const struct world *world;
    MPI_Comm communicator;
    size_t size;
};

/* For a space's `total`; the context is a group. All members get the same bits. */
double group_total(void *context, double part);

/* Each takes a training that is planned but not built, and every rank calls it. */
bool train_divided(struct world *world, struct training *training, struct error *error);
bool train_downpour(struct world *world, struct training *training, struct error *error);
bool train_sandblaster(struct world *world, struct training *training, struct error *error);
