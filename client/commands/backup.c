#include "client/client.h"
#include "client/terminal.h"
#include "core/memory.h"

#include <unistd.h>

static bool run(struct client *client, struct error *error)
{
    const char *given = client->arguments.operands[0];
    AUTO_FREE char *here = getcwd(nullptr, 0);
    AUTO_FREE char *path =
        *given == '/' || !here ? xstrdup(given) : xasprintf("%s/%s", here, given);
    AUTO_JSON json_t *result =
        client_call(client, "daemon.backup", json_pack("{so}", "path", json_lossy(path)), error);
    if (result && !client_printed_json(client, result))
        show("Copied the database to %s\n", path);
    return result;
}

const struct subcommand subcommand_backup = {
    .name = "backup",
    .operands = "FILE",
    .least = 1,
    .most = 1,
    .summary = "Copy the database of all studies while the daemon runs",
    .examples = "hpsctl backup ~/hps-backup.db",
    .run = run,
};
