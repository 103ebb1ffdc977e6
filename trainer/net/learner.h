/* A net and its data: as an objective to an optimizer, and as scores and predictions to users. */
#pragma once

#include "trainer/net/chunk.h"

struct learner;

/* The net, the data and the engine must outlive it. */
struct learner *learner_create(const struct net *net, const struct dataset *data,
                               const struct regularization *regularization, struct engine *engine);
void learner_destroy(struct learner *learner);

/* About how many floats it needs beside the weights, when it linearizes so many rows. */
double learner_floats(const struct net *net, size_t linearized);

/* Over the training rows. */
struct objective *learner_objective(struct learner *learner);

/* Sums over some rows, without dropout. A row's error is whether its class is wrong, or else the
 * mean of its squared errors in the user's units. */
struct score learner_evaluate(struct learner *learner, const float *weights,
                              const struct rows *rows, struct batch batch);

/* Prints a prediction for each row of the test part. */
void learner_predict(struct learner *learner, const float *weights, FILE *stream);
