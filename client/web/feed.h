/* What the page is given of a study: the same for a report and for the dashboard. All of it only
 * reads. They share a type, in which a number may say where to start, or which trial. */
#pragma once

#include "client/client.h"

/* The names of all studies, oldest first. */
json_t *feed_studies(struct client *client, json_int_t, struct error *error);

/* The study, with its spec. */
json_t *feed_study(struct client *client, json_int_t, struct error *error);

/* What takes longer to work out: "advice", "importance" by objective, and the Pareto "front". */
json_t *feed_insights(struct client *client, json_int_t, struct error *error);

/* A page of trials from this number on, or a page of only this one. */
json_t *feed_trials(struct client *client, json_int_t first, struct error *error);
json_t *feed_trial(struct client *client, json_int_t number, struct error *error);

/* The two halves of that, for a caller that reads all pages: the query, and what makes the curves
 * of a page short enough to draw. */
json_t *feed_query();
void feed_thin(json_t *page);

/* A trial's "command", "dir", and the end of its "log". */
json_t *feed_details(struct client *client, json_int_t number, struct error *error);
