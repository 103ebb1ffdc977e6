/* The trials that a study has already, so that an import leaves them out. */
#pragma once

#include "client/client.h"

struct known;

/* The spec must outlive it. */
struct known *known_create(const struct spec *spec);
void known_destroy(struct known *known);

bool known_fetch(struct known *known, struct client *client, struct error *error);

/* Whether the study has this trial. Each of the study's answers for one call only, since the same
 * values may have been run twice. `number` is the trial's in an export, or NaN. */
bool known_take(struct known *known, const json_t *trial, double number);
