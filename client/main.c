/* hpsctl: reads the command line, runs one subcommand, and turns its error into an exit status. */
#include "client/client.h"
#include "client/terminal.h"

#include <locale.h>

static bool run(struct client *client, char **words, struct error *error)
{
    struct arguments *arguments = &client->arguments;
    if (!arguments_parse(arguments, words, error))
        return false;
    client->study = arguments->operands[0];
    if (arguments->help)
        subcommand_print_help(arguments->subcommand);
    else if (arguments->version)
        puts("hpsctl " HPS_VERSION);
    else if (!arguments->subcommand->run(client, error))
        return false;
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail_errno(error, "cannot write the result");
}

int main(int argc, char **argv)
{
    /* All text from the daemon is UTF-8, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");
    struct client client = {};
    struct error error;
    if (!run(&client, argv + 1, &error)) {
        say("hpsctl: %s\n", error.message);
        client.exit_status = error_exit_status(&error);
    }
    client_disconnect(&client);
    arguments_clear(&client.arguments);
    return client.exit_status;
}
