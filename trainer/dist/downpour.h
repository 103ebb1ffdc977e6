/* --distribute downpour (Dean et al. 2012). Every rank is a replica that descends on its own slice
 * of the rows, pushing summed gradients and fetching weights without waiting for the others. The
 * first ranks also serve a shard of the weights each, between their own steps.
 *
 * Rank 0 leads: it deals out the rows among the replicas that it hears from, counts an epoch when
 * as many rows have been pushed as there are, and takes over the shard of a server gone silent. */
#pragma once

#include "trainer/dist/shards.h"

enum {
    /* To a server: shard `index` as it starts, after `round` epochs and `step` updates. */
    KIND_SHARD = KIND_FIRST,
    /* To a replica: train on slice `index` of `count` in epoch `round`. The payload says which
     * shards rank 0 has taken over. */
    KIND_ORDERS,
    /* To shard `index`: any gradient, over `count` rows, `fraction` of the way through `round`. */
    KIND_REQUEST,
    /* From shard `index`: what the request's flags asked for. */
    KIND_REPLY,
};

enum { WANTS_WEIGHTS = 1, WANTS_MEMORY = 2 };

/* A shard's state travels as its weights, followed by each vector of the optimizer's memory. */
struct server;

struct server *server_create(const struct training *training, const struct letter *state);
void server_destroy(struct server *server);

/* Applies the request's gradient and sends the reply. */
void server_answer(struct server *server, struct post *post, const struct letter *request);

struct link {
    size_t server;
    bool awaited;
};

struct replica {
    struct training *training;
    struct post *post;
    struct link *links; /* for each shard */
    struct parcel parcel;
    struct update to_parcel;
    float rate;

    size_t first, rows, done; /* its slice of this epoch's order, and how far it has come */
    size_t steps;
    uint32_t unsent_rows;
    double unsent_loss; /* summed over those */
};

void replica_open(struct replica *replica, struct training *training, struct post *post);
void replica_close(struct replica *replica);
void replica_follow(struct replica *replica, const struct letter *orders);

/* One batch: a plain step on its own copy of the weights, and the gradient kept to be pushed. */
void replica_step(struct replica *replica);

/* Sends each shard a request, which must have no other from this replica. */
void replica_request(struct replica *replica, bool push, uint32_t wants);
void replica_absorb(struct replica *replica, const struct letter *reply);
bool replica_awaits(const struct replica *replica);
