#include "core/rpc.h"

#include "core/file.h"
#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

struct rpc {
    int socket;
    bool broken;
    struct text input;
    size_t searched; /* how much of the input is known to hold no newline */
};

static const int error_codes[] = {
    [ERROR_INVALID] = -32602,  [ERROR_FAILED] = -32000, [ERROR_NOT_FOUND] = -32001,
    [ERROR_CONFLICT] = -32002, [ERROR_OVER] = -32003,
};

int rpc_error_code(enum error_kind kind)
{
    return error_codes[kind];
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : nullptr;
}

char *state_folder(const char *option, struct error *error)
{
    const char *given = option ? option : variable("HPS_DIR"), *state = variable("XDG_STATE_HOME");
    if (given && *given == '/')
        return xstrdup(given);
    if (given && *given) {
        AUTO_FREE char *here = getcwd(nullptr, 0);
        if (here)
            return xasprintf("%s/%s", here, given);
    } else if (!given && state && *state == '/') {
        return xasprintf("%s/hps", state);
    } else if (!given && variable("HOME")) {
        return xasprintf("%s/.local/state/hps", variable("HOME"));
    }
    fail(error, "cannot tell where the state folder is; give its full path with --dir");
    return nullptr;
}

char *state_folder_other_host(const char *folder)
{
    AUTO_FREE char *path = xasprintf("%s/" LOCK_FILE, folder);
    AUTO_TEXT struct text holder = {};
    struct utsname here;
    struct error ignored;
    if (uname(&here) < 0 || !file_read(path, BUFSIZ, &holder, &ignored))
        return nullptr;
    holder.bytes[strcspn(holder.bytes, "\n")] = '\0';
    return *holder.bytes && strcmp(holder.bytes, here.nodename) != 0 ? xstrdup(holder.bytes)
                                                                     : nullptr;
}

struct sockaddr_un rpc_address(int folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SOCKET_FILE, folder);
    return address;
}

/* A request may carry the user's environment, so it goes to no one else's socket. */
static bool peer_is_trusted(int socket)
{
    struct ucred peer;
    if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0)
        return false;
    errno = EACCES;
    return peer.uid == geteuid() || peer.uid == 0;
}

static void fail_no_daemon(const char *folder, struct error *error)
{
    AUTO_FREE char *usual = state_folder(nullptr, error);
    AUTO_FREE char *host = state_folder_other_host(folder);
    bool is_usual = usual && strcmp(usual, folder) == 0;
    fail_as(error, ERROR_NOT_FOUND, "no daemon is running in %s; start one with: hpsd start%s%s",
            folder, is_usual ? "" : " --dir ", is_usual ? "" : folder);
    if (host)
        fail_as(error, ERROR_CONFLICT,
                "the daemon of %s was started on the host %s; use it there, or if it is gone, run "
                "hpsd start",
                folder, host);
}

struct rpc *rpc_connect(const char *folder, struct error *error)
{
    int place = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct sockaddr_un address = rpc_address(place);
    struct rpc *rpc = NEW(struct rpc, 1);
    rpc->socket = place < 0 ? -1 : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool connected = rpc->socket >= 0 &&
                     connect(rpc->socket, (struct sockaddr *)&address, sizeof address) == 0 &&
                     peer_is_trusted(rpc->socket);
    if (!connected && (errno == ENOENT || errno == ECONNREFUSED))
        fail_no_daemon(folder, error);
    else if (!connected)
        fail_errno(error, "cannot connect to %s/" SOCKET_FILE, folder);
    if (place >= 0)
        close(place);
    if (connected)
        return rpc;
    rpc_close(rpc);
    return nullptr;
}

void rpc_close(struct rpc *rpc)
{
    if (!rpc)
        return;
    if (rpc->socket >= 0)
        close(rpc->socket);
    text_clear(&rpc->input);
    free(rpc);
}

bool rpc_is_broken(const struct rpc *rpc)
{
    return rpc->broken;
}

static json_t *break_off(struct rpc *rpc, struct error *error)
{
    rpc->broken = true;
    fail_as(error, ERROR_FAILED, "the daemon closed the connection");
    return nullptr;
}

json_t *rpc_receive(struct rpc *rpc, int milliseconds, struct error *error)
{
    struct text *input = &rpc->input;
    const char *end;
    text_add_string(input, "");
    while (!(end = memchr(input->bytes + rpc->searched, '\n', input->length - rpc->searched))) {
        rpc->searched = input->length;
        if (poll(&(struct pollfd){rpc->socket, POLLIN, 0}, 1, milliseconds) <= 0)
            return json_null();
        char piece[1 << 16];
        ssize_t length = read(rpc->socket, piece, sizeof piece);
        if (length <= 0)
            return break_off(rpc, error);
        text_add(input, piece, length);
    }
    json_t *message = json_loadb(input->bytes, end - input->bytes, 0, nullptr);
    text_drop(input, end + 1 - input->bytes);
    rpc->searched = 0;
    return message ? message : break_off(rpc, error);
}

void rpc_send(struct rpc *rpc, const char *method, json_t *params)
{
    AUTO_JSON json_t *request =
        json_pack("{sssissso*}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);
    AUTO_TEXT struct text line = {};
    text_add_json(&line, request);
    text_add_string(&line, "\n");
    for (size_t sent = 0; sent < line.length;) {
        ssize_t length = send(rpc->socket, line.bytes + sent, line.length - sent, MSG_NOSIGNAL);
        /* A daemon that hangs up may have said why, which the next read finds. */
        if (length < 0 && errno != EINTR)
            return;
        sent += length > 0 ? length : 0;
    }
}

json_t *rpc_reply(struct rpc *rpc, struct error *error)
{
    for (;;) {
        AUTO_JSON json_t *reply = rpc_receive(rpc, -1, error);
        if (!reply || json_object_get(reply, "result"))
            return json_incref(json_object_get(reply, "result"));
        int code;
        const char *message;
        if (json_unpack(reply, "{s{siss}}", "error", "code", &code, "message", &message) < 0)
            continue;
        fail_as(error, ERROR_FAILED, "%s", message);
        for (size_t kind = 0; kind < COUNT(error_codes); kind++)
            if (error_codes[kind] == code)
                error->kind = kind;
        return nullptr;
    }
}

json_t *rpc_call(struct rpc *rpc, const char *method, json_t *params, struct error *error)
{
    rpc_send(rpc, method, params);
    return rpc_reply(rpc, error);
}
