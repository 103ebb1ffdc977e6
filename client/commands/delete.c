/* Asks first where there is somebody to ask; a script has said what it wants. */
#include "client/client.h"
#include "client/progress.h"

#include <unistd.h>

static bool confirm(struct client *client, struct error *error)
{
    AUTO_JSON json_t *study = client_call_study(client, "study.get", nullptr, error);
    if (!study)
        return false;
    AUTO_TEXT struct text counts = {};
    text_add_state_counts(&counts, study);
    say("Delete %s (%s) and its files for good? [y/N] ", client->study, counts.bytes);
    int answer = getchar();
    return answer == 'y' || answer == 'Y' || fail_as(error, ERROR_FAILED, "nothing was deleted");
}

static bool run(struct client *client, struct error *error)
{
    bool must_ask = isatty(STDIN_FILENO) && isatty(STDERR_FILENO) &&
                    !arguments_option(&client->arguments, "yes");
    return (!must_ask || confirm(client, error)) &&
           client_change_study(client, "study.delete", "is deleted", error);
}

const struct subcommand subcommand_delete = {
    .name = "delete",
    .operands = "STUDY",
    .least = 1,
    .most = 1,
    .summary = "Remove a study with all its results and files",
    .examples = "hpsctl delete fashion",
    .options = {{"yes", 'y', nullptr, "do not ask first"}},
    .run = run,
};
