/* hpsd's command line. */
#include "core/memory.h"
#include "core/rpc.h"
#include "core/suggest.h"
#include "daemon/control.h"
#include "daemon/run/gpus.h"

#include <fcntl.h>
#include <getopt.h>
#include <sched.h>
#include <unistd.h>

enum { MOST_CPUS = 1 << 16 };

static const char usage[] =
    "Usage: hpsd start [--dir D] [--cpus N] [--gpus 0,1] [--foreground]\n"
    "       hpsd stop [--dir D] [--kill-trials]\n"
    "       hpsd status [--dir D]\n"
    "\n"
    "The hyper-parameter search daemon. Give it work with hpsctl.\n"
    "\n"
    "  --dir D        the state folder; else $HPS_DIR, else ~/.local/state/hps\n"
    "  --cpus N       how many cpus trials may use together; else all\n"
    "  --gpus 0,1     the GPUs to hand out; else $CUDA_VISIBLE_DEVICES, else all\n"
    "  --foreground   stay in the foreground, and log to standard error\n"
    "  --kill-trials  end running trials, to be run again after the next start;\n"
    "                 otherwise they go on, and the next start adopts them\n"
    "  --help, --version\n"
    "\n"
    "Example: hpsd start && hpsctl submit space.json --wait\n";

enum command { START, STOP, STATUS };
static const char *const commands[] = {[START] = "start", [STOP] = "stop", [STATUS] = "status"};

enum option_name { FOLDER, CPUS, GPUS, FOREGROUND, KILL_TRIALS, HELP, VERSION, OPTIONS };
static const struct option options[OPTIONS + 1] = {
    {"dir", required_argument, nullptr, FOLDER},
    {"cpus", required_argument, nullptr, CPUS},
    {"gpus", required_argument, nullptr, GPUS},
    {"foreground", no_argument, nullptr, FOREGROUND},
    {"kill-trials", no_argument, nullptr, KILL_TRIALS},
    {"help", no_argument, nullptr, HELP},
    {"version", no_argument, nullptr, VERSION},
};

/* Each option's value; "" for a flag that is set. */
static bool read_options(int argc, char **argv, const char *given[OPTIONS], struct error *error)
{
    for (int option; (option = getopt_long(argc, argv, ":h", options, nullptr)) != -1;) {
        if (option == ':')
            return fail(error, "%s needs a value", argv[optind - 1]);
        if (option == '?')
            return fail(error, "unknown option %s; see hpsd --help", argv[optind - 1]);
        given[option == 'h' ? HELP : option] = optarg ? optarg : "";
    }
    return true;
}

static bool start(const char *given[OPTIONS], char *folder, struct error *error)
{
    cpu_set_t usable = {};
    sched_getaffinity(0, sizeof usable, &usable);
    AUTO_FREE char *cwd = getcwd(nullptr, 0);
    struct settings settings = {.folder = folder, .cwd = cwd, .cpus = CPU_COUNT(&usable)};
    char *end = "";
    if (given[CPUS])
        settings.cpus = strtoll(given[CPUS], &end, 10);
    if (*end || settings.cpus < 1 || settings.cpus > MOST_CPUS)
        return fail(error, "--cpus: expected a number from 1 to %d, got \"%s\"", MOST_CPUS,
                    given[CPUS]);
    if (given[GPUS] && !(settings.gpus = gpus_parse(given[GPUS])))
        return fail(error,
                    "--gpus: expected different GPU numbers or UUIDs, such as 0,1; got \"%s\"",
                    given[GPUS]);
    bool started = control_start(&settings, given[FOREGROUND], error);
    json_decref(settings.gpus);
    return started;
}

static bool run(int argc, char **argv, struct error *error)
{
    const char *given[OPTIONS] = {};
    if (!read_options(argc, argv, given, error))
        return false;
    if (given[HELP] || given[VERSION]) {
        fputs(given[HELP] ? usage : "hpsd " HPS_VERSION "\n", stdout);
        return true;
    }
    if (optind != argc - 1)
        return fail(error, "give one of start, stop and status; see hpsd --help");
    int command = name_index(argv[optind], commands, COUNT(commands));
    if (command < 0)
        return fail_unknown(error, "command", argv[optind], commands, COUNT(commands));
    for (int option = CPUS; option <= KILL_TRIALS; option++)
        if (given[option] && command != (option == KILL_TRIALS ? STOP : START))
            return fail(error, "--%s does not go with %s", options[option].name, commands[command]);

    AUTO_FREE char *folder = state_folder(given[FOLDER], error);
    if (!folder)
        return false;
    if (command == START)
        return start(given, folder, error);
    return command == STOP ? control_stop(folder, given[KILL_TRIALS], error)
                           : control_status(folder, error);
}

int main(int argc, char **argv)
{
    /* Were a standard stream closed, the database could take its place, and the log go into it. */
    for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
        if (fcntl(i, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return EXIT_FAILURE;
    struct error error;
    if (run(argc, argv, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "hpsd: %s\n", error.message);
    return error_exit_status(&error);
}
