/* The server is a program of its own, web/server.c: loading the HTTP library, and the TLS libraries
 * behind it, would make every other command take several times as long. */
#include "client/client.h"
#include "client/web/page.h"
#include "core/file.h"
#include "core/memory.h"

#include <unistd.h>

static bool run(struct client *client, struct error *error)
{
    int64_t port = 0;
    if (!arguments_integer(&client->arguments, "port", 0, UINT16_MAX, &port, error) ||
        !page_is_available(error))
        return false;
    AUTO_JSON json_t *proof = client->study ? client_call_study(client, "study.get", nullptr, error)
                                            : client_call(client, "daemon.status", nullptr, error);
    if (!proof)
        return false;
    AUTO_FREE char *server = sibling_program("hps-dashboard");
    AUTO_FREE char *folder = state_folder(client->arguments.folder, error);
    AUTO_FREE char *number = xasprintf("%d", (int)port);
    execl(server, server, folder, number, client->arguments.json ? "json" : "text", client->study,
          (char *)nullptr);
    return fail_errno(error, "cannot start %s", server);
}

const struct subcommand subcommand_dashboard = {
    .name = "dashboard",
    .operands = "[STUDY]",
    .most = 1,
    .summary = "Serve live plots of all studies to your browser",
    .examples = "hpsctl dashboard\n"
                "hpsctl dashboard fashion --port 8642    # then: ssh -L 8642:localhost:8642 HOST",
    .options = {{"port", 'p', "PORT", "on 127.0.0.1; else any that is free"}},
    .run = run,
};
