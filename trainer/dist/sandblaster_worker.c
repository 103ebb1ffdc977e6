/* A portion is done a grain at a time, so that a rank that also serves can read its letters. */
#include "trainer/dist/sandblaster.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

void worker_open(struct worker *worker, struct training *training, struct post *post)
{
    *worker = (struct worker){.training = training, .post = post};
    parcel_open(&worker->parcel, post, training->optimizer->space);
}

void worker_close(struct worker *worker)
{
    parcel_close(&worker->parcel);
}

void worker_accept(struct worker *worker, struct heading portion)
{
    assert(worker->held < PORTIONS_HELD);
    worker->portions[worker->held++] = portion;
    worker->newest_round = MAX(worker->newest_round, portion.round);
}

void worker_absorb(struct worker *worker, const struct letter *weights)
{
    struct training *training = worker->training;
    struct range range =
        shard_range(training->net.size, weights->peer, worker->post->world->servers);
    memcpy(training->weights + range.first, weights->payload, range.size * sizeof(float));
    worker->newest_round = MAX(worker->newest_round, weights->heading.round);
    if (weights->heading.kind != KIND_WEIGHTS)
        return;
    worker->awaited_shards--;
    if (weights->heading.round != worker->weights_round)
        worker->weights_round = 0;
}

static void fetch(struct worker *worker)
{
    worker->weights_round = worker->portions[0].round;
    for (; worker->awaited_shards < worker->post->world->servers; worker->awaited_shards++)
        post_tell(worker->post, worker->awaited_shards, (struct heading){.kind = KIND_FETCH});
}

static void give_back(struct worker *worker)
{
    parcel_empty(&worker->parcel);
    post_tell(worker->post, 0, (struct heading){.kind = KIND_GIVEN_BACK});
    memmove(worker->portions, worker->portions + 1, --worker->held * sizeof *worker->portions);
    worker->rows_done = 0;
}

static void deliver(struct worker *worker)
{
    struct heading heading = worker->portions[0];
    heading.kind = heading.flags & TO_VALIDATE ? KIND_RECEIPT : KIND_PUSH;
    if (heading.kind == KIND_RECEIPT)
        post_tell(worker->post, 0, heading);
    for (size_t shard = 0; heading.kind == KIND_PUSH && shard < worker->post->world->servers;
         shard++)
        post_send(worker->post, shard, heading, parcel_take(&worker->parcel, shard));
    give_back(worker);
}

static struct score compute(struct worker *worker, struct batch batch, bool validates)
{
    const struct training *training = worker->training;
    if (validates)
        return learner_evaluate(training->learner, training->weights, &training->data->validation,
                                batch);
    struct objective *objective = learner_objective(training->learner);
    double share = (double)batch.count / (double)objective->rows;
    struct update update = parcel_add(&worker->parcel, (float)share);
    return (struct score){.loss = share *
                                  objective->descend(objective, training->weights, batch, &update)};
}

bool worker_advance(struct worker *worker)
{
    struct heading *portion = &worker->portions[0];
    if (!worker->held || worker->awaited_shards)
        return false;
    if (portion->round < worker->newest_round) {
        give_back(worker);
    } else if (portion->round != worker->weights_round) {
        fetch(worker);
    } else {
        struct batch batch = {.first = portion->first + worker->rows_done,
                              .count = MIN(PORTION_GRAIN, portion->count - worker->rows_done),
                              .noise = portion->step};
        struct score score = compute(worker, batch, portion->flags & TO_VALIDATE);
        portion->score.loss += score.loss;
        portion->score.error += score.error;
        worker->rows_done += batch.count;
        if (worker->rows_done == portion->count)
            deliver(worker);
    }
    return true;
}
