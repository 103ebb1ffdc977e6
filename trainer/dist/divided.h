/* --distribute model. Every rank runs the ordinary training in step with the others, on a net of
 * which it holds only its own units' weights. What travels is activity, never weights: after each
 * layer all ranks get each other's outputs, and on the way back each gets the sum of the deltas
 * for its own units. Any optimizer works, because its dot products are summed over the ranks. */
#pragma once

#include "trainer/dist/packing.h"
#include "trainer/dist/world.h"

struct division {
    struct peers peers;
    struct company company;
    struct group group;
    struct training *training;
    struct packing sent, received;
};

/* A rank's columns of a layer, with their padding. */
static inline struct share columns_of(const struct peers *peers, size_t units, size_t rank)
{
    struct share share = net_share(units, rank, peers->count);
    return (struct share){share.first, padded(share.count)};
}

/* For a company whose context is a division. */
void divided_take_share(struct company *company, float *own, const float *whole);
bool divided_write_model(struct company *company, struct model *model, const char *path,
                         struct error *error);
