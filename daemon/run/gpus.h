/* GPUs by the names that CUDA_VISIBLE_DEVICES takes: numbers, or UUIDs that may be cut short. */
#pragma once

#include "core/json.h"

/* "0,1" as a list of names. nullptr if one is empty, odd or there twice. */
json_t *gpus_parse(const char *list);

/* Those in $CUDA_VISIBLE_DEVICES, or else all that the machine has. */
json_t *gpus_find();

/* Whether a trial that holds the GPUs `held` may be using `gpu`, which is one of `all`. */
bool gpus_may_include(const json_t *held, const json_t *gpu, const json_t *all);
