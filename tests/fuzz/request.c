/* Lines for the socket of a real daemon, which runs on another thread. Every reply must be JSON. */
#include "core/file.h"
#include "core/memory.h"
#include "core/rpc.h"
#include "daemon/daemon.h"
#include "daemon/folder.h"
#include "tests/fuzz/fuzz.h"

#include <assert.h>
#include <fcntl.h>
#include <gsl/gsl_errno.h>
#include <string.h>
#include <unistd.h>

/* Random input must not start programs or write files, nor spell these words with escapes. */
static const char *const forbidden[] = {"command", "trainer", "backup", "daemon.stop", "\\u"};

static char folder[] = P_tmpdir "/hps-fuzz-XXXXXX";
static uv_thread_t thread;
static uv_sem_t is_ready;
static struct rpc *control;

static void on_ready(const struct settings *settings)
{
    uv_sem_post(&is_ready);
}

static void serve(void *unused)
{
    AUTO_JSON json_t *gpus = json_array();
    struct error error;
    bool served =
        daemon_run(&(struct settings){.folder = folder, .cpus = 1, .gpus = gpus}, on_ready, &error);
    assert(served);
}

static void stop()
{
    struct error error;
    json_decref(rpc_call(control, "daemon.stop", nullptr, &error));
    uv_thread_join(&thread);
    rpc_close(control);
    folder_remove(folder, &error);
}

static void start()
{
    struct error error;
    signal(SIGPIPE, SIG_IGN);
    gsl_set_error_handler_off();
    uv_sem_init(&is_ready, 0);
    if (!mkdtemp(folder) || uv_thread_create(&thread, serve, nullptr))
        abort();
    uv_sem_wait(&is_ready);
    control = rpc_connect(folder, &error);
    atexit(stop);
}

static void converse(const uint8_t *data, size_t size)
{
    int place = open(folder, O_PATH), peer = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address = rpc_address(place);
    if (connect(peer, (struct sockaddr *)&address, sizeof address) < 0)
        abort();
    write_all(peer, (const char *)data, size);
    shutdown(peer, SHUT_WR);
    FILE *replies = fdopen(peer, "r");
    AUTO_FREE char *line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, replies) > 0;) {
        AUTO_JSON json_t *reply = json_loads(line, 0, nullptr);
        assert(reply);
    }
    fclose(replies);
    close(place);
}

static void delete_studies()
{
    struct error error;
    AUTO_JSON json_t *listed = rpc_call(control, "study.list", nullptr, &error);
    size_t index;
    json_t *study;
    json_array_foreach (json_object_get(listed, "studies"), index, study) {
        AUTO_JSON json_t *deleted =
            rpc_call(control, "study.delete",
                     json_pack("{sO}", "study", json_object_get(study, "name")), &error);
        assert(deleted);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < COUNT(forbidden); i++)
        if (memmem(data, size, forbidden[i], strlen(forbidden[i])))
            return 0;
    /* A watcher's connection would stay open. */
    if (memmem(data, size, "watch", strlen("watch")))
        return 0;
    if (!control)
        start();
    converse(data, size);
    delete_studies();
    return 0;
}
