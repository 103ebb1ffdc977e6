/* The socket API from the caller's side: where the daemon is, and calls that wait for their reply.
 */
#pragma once

#include "core/json.h"

#include <sys/un.h>

/* `option`, else $HPS_DIR, else $XDG_STATE_HOME/hps, as an absolute path. The caller frees it. */
char *state_folder(const char *option, struct error *error);

#define SOCKET_FILE "hpsd.sock"
#define LOCK_FILE "hpsd.lock" /* its first line names the daemon's host, until a clean stop */

/* The host that the lock file names, if it is not this one; else nullptr. The caller frees it. */
char *state_folder_other_host(const char *folder);

/* The socket in an open state folder. Going through the descriptor keeps the address short,
 * however long the folder's path is. */
struct sockaddr_un rpc_address(int folder);

/* The JSON-RPC code for a kind of error. */
int rpc_error_code(enum error_kind kind);

struct rpc;

/* Fails with ERROR_NOT_FOUND, and what to type, if no daemon is there. */
struct rpc *rpc_connect(const char *folder, struct error *error);
void rpc_close(struct rpc *rpc);

/* Takes over `params`, which may be nullptr. Returns the result, or nullptr with the daemon's
 * error. */
json_t *rpc_call(struct rpc *rpc, const char *method, json_t *params, struct error *error);

/* The two halves of a call, for a caller that has work to do while the daemon does its own. */
void rpc_send(struct rpc *rpc, const char *method, json_t *params);
json_t *rpc_reply(struct rpc *rpc, struct error *error);

/* The next message, such as a notification; or JSON null if none came within `milliseconds`
 * (negative to wait without end) or a signal came first. nullptr once the connection is broken. */
json_t *rpc_receive(struct rpc *rpc, int milliseconds, struct error *error);

/* Whether the last failure was of the connection, and not the daemon's refusal. */
bool rpc_is_broken(const struct rpc *rpc);
