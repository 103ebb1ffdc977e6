#include "client/client.h"
#include "client/terminal.h"

static bool run(struct client *client, struct error *error)
{
    AUTO_JSON json_t *study = client_call_study(client, "study.cancel", nullptr, error);
    /* A study that had ended already keeps its state. */
    if (study && !client_printed_json(client, study))
        show("%s is %s; its results are kept\n", client->study, string_at(study, "state"));
    return study;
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
