/* The socket and its connections. Each connection has one request under way at a time, and is read
 * only as fast as it is answered and takes its replies, so no client can make memory grow. */
#pragma once

#include "daemon/api/call.h"

/* Far above real use; docs/promises.md states them. */
enum {
    LONGEST_REQUEST = 16 << 20,
    MOST_UNREAD = 8 << 20,     /* notifications that a watcher has not taken */
    MOST_BUFFERED = 128 << 20, /* all connections together, both ways */
    MOST_CONNECTIONS = 4096,
};

struct connection {
    uv_pipe_t pipe;
    struct server *server;
    TAILQ_ENTRY(connection) link, ready_link;
    struct text input;
    size_t taken, searched; /* of the input: used up, and known to hold no newline */
    size_t buffered;        /* its share of the server's */
    bool is_ready, is_reading, has_ended, is_closing, is_closed;
    struct exchange exchange;
};

struct server {
    uv_pipe_t listener;
    uv_idle_t resumer;
    int open_handles;
    struct daemon *daemon;
    TAILQ_HEAD(, connection) connections, ready;
    LIST_HEAD(, watch) watches;
    int64_t notifications;
    size_t connection_count, connection_limit, buffered;
    char piece[1 << 16];
};

struct server *server_start(struct daemon *daemon, struct error *error);

/* Takes no more connections or requests. Those under way are still answered. */
void server_stop(struct server *server);
void server_destroy(struct server *server);

void connection_accept(struct server *server);

/* Serves the next request, if the connection has one and is free to. */
void connection_serve(struct connection *connection);

/* Sends one message, and takes over its text. A client that is far behind is cut off instead. */
void connection_send(struct connection *connection, struct text *message);

/* The request is answered: the next may be served, after other connections have had their turn. */
void connection_resume(struct connection *connection);

void connection_close(struct connection *connection);
