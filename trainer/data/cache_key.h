/* What an image was built from. An entry is named by the request alone, so that a changed file
 * replaces its old entry, and it is used only if the whole key matches. */
#pragma once

#include "trainer/data/image.h"

#include <time.h>

struct cache_key {
    struct blob request; /* the options and paths */
    struct blob whole;   /* each file's identity, size and times, and then the request */
    double settled_at;   /* from then on, a write to any of the files would change its times */
    bool cacheable;      /* every source is generated or a regular file */
};

struct cache_key cache_key_make(const struct recipe *recipe);
void cache_key_clear(struct cache_key *key);

/* A file that is written twice within one tick of its clock shows only the first write, so a fresh
 * one must not be read until that tick is over. */
void cache_key_await_settling(const struct cache_key *key);

/* Whether the files are still as they were when the key was made. */
bool cache_key_is_current(const struct cache_key *key, const struct recipe *recipe);
