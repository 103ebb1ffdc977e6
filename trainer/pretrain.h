/* Greedy layer-wise pre-training. Each hidden layer in turn learns, with a decoder of its own, to
 * restore what the layers below give it from a copy with some of it dropped. In an autoencoder,
 * that decoder then becomes the layer's mirror image. */
#pragma once

#include "trainer/plan.h"

/* `whole` is the space of the net's own weights, which are already initialized. */
bool pretrain(const struct plan *plan, const struct net *net, const struct dataset *data,
              const struct space *whole, float *weights, struct error *error);
