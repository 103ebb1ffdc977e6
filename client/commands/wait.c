#include "client/follow.h"

static bool run(struct client *client, struct error *error)
{
    return follow_and_conclude(client, nullptr, error);
}

const struct subcommand subcommand_wait = {
    .name = "wait",
    .operands = "STUDY",
    .least = 1,
    .most = 1,
    .summary = "Wait until a study ends; succeed if it has a complete trial",
    .examples = "hpsctl wait fashion && hpsctl rerun fashion best",
    .run = run,
};
