#include "client/pages.h"
#include "client/results.h"

static bool run(struct client *client, struct error *error)
{
    int64_t limit = 0;
    return arguments_integer(&client->arguments, "limit", 1, PAGE_SIZE, &limit, error) &&
           print_best(client, limit, error);
}

const struct subcommand subcommand_best = {
    .name = "best",
    .operands = "STUDY",
    .least = 1,
    .most = 1,
    .summary = "Show the best trial, or the Pareto set of several objectives",
    .examples = "hpsctl best fashion -n 5\n"
                "hpsctl best fashion --json | jq '.trials[0].params'",
    .options = {{"limit", 'n', "N", "list the N best"}},
    .run = run,
};
