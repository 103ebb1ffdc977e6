/* Only the elite has to be kept up; the other members follow from the history's length. Each of the
 * elite counts those that beat it, which for one objective is its rank. */
#include "core/model/digest.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/standing.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

struct elite {
    size_t index;
    size_t beaten_by;
};

static size_t elite_capacity(const struct digest *digest)
{
    return digest->capacity / 3;
}

struct digest *digest_create(size_t capacity)
{
    struct digest *digest = NEW(struct digest, 1);
    digest->capacity = capacity;
    digest->members = NEW(const struct observation *, capacity);
    digest->elite = NEW(struct elite, elite_capacity(digest) + 1);
    digest->prospects = &digest->own_prospects;
    return digest;
}

struct digest *digest_create_for(const struct space *space, size_t capacity)
{
    struct digest *digest = digest_create(capacity);
    digest->era = era_create(space);
    return digest;
}

struct digest *digest_create_beside(size_t capacity, const struct digest *other)
{
    struct digest *digest = digest_create(capacity);
    digest->era = other->era ? era_create(other->era->space) : nullptr;
    digest->prospects = other->prospects;
    return digest;
}

void digest_destroy(struct digest *digest)
{
    if (!digest)
        return;
    prospects_clear(&digest->own_prospects);
    era_destroy(digest->era);
    free(digest->members);
    free(digest->elite);
    free(digest);
}

/* Trials outside the space may not push the best of the others out of the elite. */
static bool beats(const struct digest *digest, const struct history *history, size_t a, size_t b)
{
    const struct observation *one = &history->observations[a], *other = &history->observations[b];
    if (digest->era && one->in_space != other->in_space)
        return one->in_space;
    return standing_dominates(history, one, other);
}

/* The most beaten of the elite; of several, the oldest. */
static size_t weakest(const struct digest *digest)
{
    size_t found = 0;
    for (size_t i = 1; i < digest->elite_count; i++)
        if (digest->elite[i].beaten_by > digest->elite[found].beaten_by)
            found = i;
    return found;
}

static void admit(struct digest *digest, const struct history *history, size_t index)
{
    struct elite *elite = digest->elite, entry = {.index = index};
    for (size_t i = 0; i < digest->elite_count; i++) {
        entry.beaten_by += beats(digest, history, elite[i].index, index);
        elite[i].beaten_by += beats(digest, history, index, elite[i].index);
    }
    elite[digest->elite_count++] = entry;
    if (digest->elite_count <= elite_capacity(digest))
        return;
    /* It beats nobody, or they would be weaker still; so the other counts stay right. */
    size_t out = weakest(digest);
    memmove(&elite[out], &elite[out + 1], (--digest->elite_count - out) * sizeof *elite);
}

static void update_elite(struct digest *digest, const struct history *history, size_t length)
{
    size_t last = weakest(digest);
    for (; digest->seen < length; digest->seen++) {
        if (digest->era)
            era_follow(digest->era, history, digest->seen);
        bool full = digest->elite_count == elite_capacity(digest);
        if (history->observations[digest->seen].state != TRIAL_COMPLETE ||
            (full && beats(digest, history, digest->elite[last].index, digest->seen)))
            continue;
        admit(digest, history, digest->seen);
        last = weakest(digest);
    }
}

static void add_member(struct digest *digest, const struct observation *observation)
{
    if (observation->state != TRIAL_CANCELLED)
        digest->members[digest->count++] = observation;
}

/* Whether a failure's values were run again with a result, as after the program was mended. */
static bool is_overruled(const struct digest *digest, const struct space *space, size_t index)
{
    const struct observation *failure = digest->members[index];
    for (size_t i = index + 1; failure->state == TRIAL_FAILED && i < digest->count; i++)
        if (digest->members[i]->state != TRIAL_FAILED &&
            point_equals(space, digest->members[i]->point, failure->point))
            return true;
    return false;
}

static void drop_overruled(struct digest *digest, const struct space *space)
{
    size_t kept = 0;
    for (size_t i = 0; i < digest->count; i++)
        if (!is_overruled(digest, space, i))
            digest->members[kept++] = digest->members[i];
    digest->count = kept;
}

static void thin_outdated(struct digest *digest, const struct history *history)
{
    const struct era *era = digest->era;
    digest->age = digest->seen;
    if (!era || !era->past_outdated)
        return;
    digest->count = era_thin(era, history, digest->members, digest->count);
    digest->age = MAX(digest->count, digest->seen - MAX(era->start, era->stale_count));
}

void digest_update(struct digest *digest, const struct history *history, size_t length)
{
    assert(digest->seen <= length && length <= history->count);
    update_elite(digest, history, length);

    /* The sample thins by halves, so that it changes little from one trial to the next. */
    size_t share = (digest->capacity - elite_capacity(digest)) / 2;
    size_t latest = length > digest->capacity ? length - share : 0, stride = 1;
    while (latest > stride * share)
        stride *= 2;

    digest->count = 0;
    const struct elite *elite = digest->elite, *end = elite + digest->elite_count;
    for (size_t next = 0; next < length;) {
        for (; elite < end && elite->index <= next; elite++)
            if (elite->index < next)
                add_member(digest, &history->observations[elite->index]);
        add_member(digest, &history->observations[next]);
        next = next >= latest ? next + 1 : next + stride < latest ? next + stride : latest;
    }
    drop_overruled(digest, history->space);
    thin_outdated(digest, history);
    prospects_update(digest->prospects, history, length);
}
