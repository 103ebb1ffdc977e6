#include "client/client.h"

static bool run(struct client *client, struct error *error)
{
    return client_change_study(client, "study.cancel", "is cancelled; its results are kept", error);
}

const struct subcommand subcommand_cancel = {
    .name = "cancel",
    .operands = "STUDY",
    .least = 1,
    .most = 1,
    .summary = "End a study and its running trials, and keep its results",
    .examples = "hpsctl cancel fashion",
    .run = run,
};
