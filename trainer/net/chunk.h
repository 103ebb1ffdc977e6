/* A batch of any size goes through the net a chunk at a time, so memory does not grow with it and
 * a chunk's outputs stay in the cache. This is what joins a pass to the data at both of its ends:
 * the inputs and their noise, and the targets and the loss. */
#pragma once

#include "trainer/net/pass.h"

struct regularization {
    double dropout, input_dropout;
    double max_norm; /* of a hidden unit's incoming weights; 0 for no limit */
};

/* Room for one chunk. */
struct workspace {
    const struct net *net;
    struct engine *engine;
    struct regularization regularization;
    size_t capacity;
    struct trace *outputs, *deltas, *changes;
    struct matrix targets;
    struct score *scores; /* of each case, once it is judged */
};

struct chunk {
    const struct workspace *workspace;
    struct pass pass;
    const struct rows *rows;
    struct batch batch;
    float share; /* of each case in the whole batch */
};

/* The most rows in a chunk. */
size_t workspace_capacity(const struct net *net);

struct workspace *workspace_create(const struct net *net, struct engine *engine,
                                   const struct regularization *regularization);
void workspace_destroy(struct workspace *workspace);

size_t chunk_count(const struct workspace *workspace, struct batch batch);
struct chunk chunk_of(const struct workspace *workspace, const float *weights,
                      const struct rows *rows, struct batch batch, size_t index);

/* Takes the rows as far as the sums of the output layer. It needs no targets. */
void chunk_feed(const struct chunk *chunk);

/* Feeds and scores the rows, and sets the last deltas. Returns their part of the mean loss. */
double chunk_judge(struct chunk *chunk);

/* Sets the last deltas from the last changes, by the curvature of the loss. */
void chunk_curve(struct chunk *chunk);

/* The output layer's numbers for one case. */
struct verdict chunk_verdict(const struct chunk *chunk, size_t row);
