#include "client/client.h"

static bool run(struct client *client, struct error *error)
{
    return client_change_study(client, "study.pause", "is paused; its running trials will finish",
                               error);
}

const struct subcommand subcommand_pause = {
    .name = "pause",
    .operands = "STUDY",
    .least = 1,
    .most = 1,
    .summary = "Start no more trials until the study is resumed",
    .examples = "hpsctl pause fashion",
    .run = run,
};
