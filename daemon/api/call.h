/* JSON-RPC: from a line to calls of methods, and from their answers to a line. */
#pragma once

#include "core/fields.h"
#include "daemon/study/study.h"

struct connection;

/* One request, from its start until it is answered. */
struct call {
    struct daemon *daemon;
    struct connection *connection;
    struct study *study; /* that `params.study` names, for a method that takes it */
    struct fields params;
    struct error error; /* where `params` puts its complaints */
};

/* One line: a request, or a batch of them. */
struct exchange {
    json_t *requests;
    size_t next;
    bool is_batch;
    struct text replies;
    json_t *id; /* of the call under way; nullptr for a notification */
    struct call call;
};

void exchange_begin(struct connection *connection, const char *line, size_t length);
void exchange_continue(struct connection *connection);
bool exchange_is_busy(const struct exchange *exchange);
bool exchange_has_more(const struct exchange *exchange);

/* Sends an error that answers no request in particular. */
void exchange_refuse(struct connection *connection, const char *reason);

/* Gives up a call that will never be answered, as the daemon ends. */
void exchange_abandon(struct exchange *exchange);
void exchange_clear(struct exchange *exchange);

/* Each ends the call. The first takes over `result`; the second gets it as JSON text. */
void call_reply(struct call *call, json_t *result);
void call_reply_text(struct call *call, const char *result);
void call_fail(struct call *call, const struct error *error);
