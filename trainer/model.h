/* A saved model: the net with its best weights, how its data is encoded, and what a resumed run
 * needs. The file is a header, the vectors, two strings and a CRC-32, in the machine's byte order.
 * It is written beside its place and then renamed, so it is always whole. */
#pragma once

#include "trainer/net/net.h"
#include "trainer/optim/optimizer.h"

struct model {
    struct shape shape;
    const float *best;
    const char *encoding;
    size_t encoding_size;

    uint64_t held_out;   /* as struct dataset has it */
    const char *options; /* as options_record writes them */
    size_t options_size;
    const float *last; /* may be `best` itself */
    const float *memory;
    size_t memory_vectors;
    enum method method;
    struct progress progress;
    uint64_t best_epoch;

    /* Optional, to write a net that is divided among processes: the next piece of the vectors
     * (best, last unless it is best, memory), in their undivided layout; nullptr after the last. */
    const float *(*next_piece)(void *context, size_t *count);
    void *context;

    /* What a model that was read points into. */
    void *mapping;
    size_t mapping_size;
};

/* SIGTERM and its like wait until the file is in place. */
bool model_write(const struct model *model, const char *path, struct error *error);

/* Refuses a place where no model can be written, or where one would replace some other file. */
bool model_check_place(const char *path, struct error *error);

bool model_read(struct model *model, const char *path, struct error *error);
void model_release(struct model *model);

/* The model points into `bytes`, which are aligned for floats and lack the final checksum. */
bool model_parse(struct model *model, const char *bytes, size_t size, struct error *error);
