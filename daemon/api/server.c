#include "daemon/api/server.h"

#include "core/memory.h"
#include "core/rpc.h"
#include "daemon/folder.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Descriptors that clients may never take from the database and the trials. */
enum { SPARE_DESCRIPTORS = 128 };

static size_t connection_limit()
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MAX(files.rlim_cur, MIN(files.rlim_max, MOST_CONNECTIONS + SPARE_DESCRIPTORS));
    setrlimit(RLIMIT_NOFILE, &files);
    return MIN(MOST_CONNECTIONS, files.rlim_cur - MIN(files.rlim_cur / 2, SPARE_DESCRIPTORS));
}

static char *socket_path(const struct daemon *daemon)
{
    return xasprintf("%s/" SOCKET_FILE, daemon->settings->folder);
}

/* Nobody can connect before listen, so the mode is set in time. */
static int bind_socket(const struct daemon *daemon, struct error *error)
{
    AUTO_FREE char *path = socket_path(daemon);
    unlink(path);
    int folder = open(daemon->settings->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = rpc_address(folder);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) < 0 || chmod(path, 0600) < 0 ||
        listen(listener, SOMAXCONN) < 0) {
        fail_errno(error, "cannot listen on %s", path);
        close(listener);
        listener = -1;
    }
    close(folder);
    return listener;
}

static void on_connection(uv_stream_t *listener, int status)
{
    if (status == 0)
        connection_accept(listener->data);
}

struct server *server_start(struct daemon *daemon, struct error *error)
{
    int listener = bind_socket(daemon, error);
    if (listener < 0)
        return nullptr;
    struct server *server = NEW(struct server, 1);
    server->daemon = daemon;
    server->connection_limit = connection_limit();
    TAILQ_INIT(&server->connections);
    TAILQ_INIT(&server->ready);
    uv_idle_init(&daemon->loop, &server->resumer);
    uv_pipe_init(&daemon->loop, &server->listener, false);
    uv_pipe_open(&server->listener, listener);
    uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection);
    server->listener.data = server->resumer.data = server;
    server->open_handles = 2;
    return server;
}

static void on_closed(uv_handle_t *handle)
{
    struct server *server = handle->data;
    if (!--server->open_handles)
        free(server);
}

void server_stop(struct server *server)
{
    AUTO_FREE char *path = socket_path(server->daemon);
    if (!server->daemon->is_evicted)
        unlink(path);
    uv_close((uv_handle_t *)&server->listener, on_closed);
    /* A write that is under way keeps the loop running, and this one might never end. */
    struct connection *connection, *next;
    for (connection = TAILQ_FIRST(&server->connections); connection; connection = next) {
        next = TAILQ_NEXT(connection, link);
        if (connection->pipe.write_queue_size)
            connection_close(connection);
    }
}

void server_destroy(struct server *server)
{
    if (!server)
        return;
    while (!TAILQ_EMPTY(&server->connections)) {
        exchange_abandon(&TAILQ_FIRST(&server->connections)->exchange);
        connection_close(TAILQ_FIRST(&server->connections));
    }
    uv_close((uv_handle_t *)&server->resumer, on_closed);
}
