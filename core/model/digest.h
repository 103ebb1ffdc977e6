/* A bounded part of a history that stands for all of it, so that a proposal costs the same after
 * any number of trials: the best, the latest, and an even sample of the rest. */
#pragma once

#include "core/model/era.h"
#include "core/model/prospects.h"

struct digest {
    const struct observation **members; /* oldest first; valid until the history grows */
    size_t count;
    size_t capacity, seen;
    size_t age;      /* as `seen`, but of outdated trials only the members count */
    struct era *era; /* or nullptr */
    struct elite *elite;
    size_t elite_count;
    struct prospects *prospects, own_prospects; /* the first may be another digest's */
};

struct digest *digest_create(size_t capacity);

/* Of the study's own history, in which outdated trials are thinned out. The space outlives it. */
struct digest *digest_create_for(const struct space *space, size_t capacity);

/* One that shares its forecasts with another, which outlives it and digests the same lengths. */
struct digest *digest_create_beside(size_t capacity, const struct digest *other);

void digest_destroy(struct digest *digest);

/* Digests the first `length` observations, which may not be fewer than before. Cancelled trials
 * are left out, and so are failures whose values gave a result later. */
void digest_update(struct digest *digest, const struct history *history, size_t length);
