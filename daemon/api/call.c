#include "daemon/api/call.h"

#include "core/memory.h"
#include "core/rpc.h"
#include "daemon/api/methods.h"
#include "daemon/api/server.h"

#include <string.h>
#include <sys/param.h>

enum { PARSE_ERROR = -32700, INVALID_REQUEST = -32600, NO_SUCH_METHOD = -32601 };
enum { MOST_NESTING = 64, LARGEST_BATCH = 10000 };

static void add_reply(struct text *text, const json_t *id, const char *key, const char *value)
{
    text_add_string(text, "{\"jsonrpc\":\"2.0\",\"id\":");
    text_add_json(text, id);
    text_add_string(text, key);
    text_add_string(text, value);
    text_add_string(text, "}");
}

static char *error_text(int code, const char *message)
{
    AUTO_JSON json_t *error = json_pack("{siso}", "code", code, "message", json_lossy(message));
    return json_text(error);
}

static void send_error(struct connection *connection, int code, const char *message)
{
    AUTO_FREE char *error = error_text(code, message);
    struct text reply = {};
    add_reply(&reply, nullptr, ",\"error\":", error);
    connection_send(connection, &reply);
}

void exchange_refuse(struct connection *connection, const char *reason)
{
    send_error(connection, INVALID_REQUEST, reason);
}

bool exchange_is_busy(const struct exchange *exchange)
{
    return exchange->call.connection;
}

bool exchange_has_more(const struct exchange *exchange)
{
    return exchange->next < json_array_size(exchange->requests);
}

void exchange_abandon(struct exchange *exchange)
{
    study_release(exchange->call.study);
    exchange->call.study = nullptr;
    exchange->call.connection = nullptr;
}

void exchange_clear(struct exchange *exchange)
{
    json_decref(exchange->requests);
    text_clear(&exchange->replies);
    exchange->requests = nullptr;
    exchange->next = 0;
}

static void answer(struct call *call, const char *key, const char *value)
{
    struct connection *connection = call->connection;
    struct exchange *exchange = &connection->exchange;
    struct text *replies = &exchange->replies;
    if (exchange->id) {
        text_add_string(replies, !exchange->is_batch ? "" : replies->length ? "," : "[");
        add_reply(replies, exchange->id, key, value);
    }
    exchange_abandon(exchange);
    if (!exchange_has_more(exchange)) {
        text_add_string(replies, exchange->is_batch && replies->length ? "]" : "");
        if (replies->length)
            connection_send(connection, replies);
        exchange_clear(exchange);
    } else if (replies->length > LONGEST_REQUEST) {
        exchange_refuse(connection, "the batch's replies are too long; it was cut short");
        exchange_clear(exchange);
    }
    connection_resume(connection);
}

void call_reply_text(struct call *call, const char *result)
{
    answer(call, ",\"result\":", result);
}

void call_reply(struct call *call, json_t *result)
{
    AUTO_FREE char *text = json_text(result);
    json_decref(result);
    call_reply_text(call, text);
}

static void fail_with(struct call *call, int code, const char *message)
{
    AUTO_FREE char *error = error_text(code, message);
    answer(call, ",\"error\":", error);
}

void call_fail(struct call *call, const struct error *error)
{
    fail_with(call, rpc_error_code(error->kind), error->message);
}

static bool nests_deeper(const json_t *value, int levels)
{
    const char *key;
    size_t index;
    json_t *member;
    if (levels < 0)
        return true;
    json_object_foreach ((json_t *)value, key, member)
        if (nests_deeper(member, levels - 1))
            return true;
    json_array_foreach (value, index, member)
        if (nests_deeper(member, levels - 1))
            return true;
    return false;
}

/* What is wrong with the request's form, or nullptr. */
static const char *malformed(const json_t *request)
{
    const char *version = json_string_value(json_object_get(request, "jsonrpc"));
    const json_t *id = json_object_get(request, "id");
    if (!version || strcmp(version, "2.0") != 0 ||
        !json_is_string(json_object_get(request, "method")))
        return "expected an object with \"jsonrpc\": \"2.0\" and a \"method\"";
    if (id && !json_is_string(id) && !json_is_number(id) && !json_is_null(id))
        return "id: expected a string or a number";
    return nests_deeper(request, MOST_NESTING) ? "nested more than 64 levels deep" : nullptr;
}

void exchange_continue(struct connection *connection)
{
    struct exchange *exchange = &connection->exchange;
    struct call *call = &exchange->call;
    json_t *request = json_array_get(exchange->requests, exchange->next++);
    call->daemon = connection->server->daemon;
    call->connection = connection;
    exchange->id = json_object_get(request, "id");
    const char *fault = malformed(request);
    if (fault) {
        if (!json_is_string(exchange->id) && !json_is_number(exchange->id))
            exchange->id = json_null();
        fail_with(call, INVALID_REQUEST, fault);
        return;
    }
    json_t *params = json_object_get(request, "params");
    if (!params || json_is_null(params) || (json_is_array(params) && !json_array_size(params)))
        json_object_set_new(request, "params", params = json_object());
    call->params = (struct fields){params, "", &call->error};
    const struct method *method =
        method_find(json_string_value(json_object_get(request, "method")), &call->error);
    if (!method)
        fail_with(call, NO_SUCH_METHOD, call->error.message);
    else if (!method_invoke(method, call))
        call_fail(call, &call->error);
}

void exchange_begin(struct connection *connection, const char *line, size_t length)
{
    struct exchange *exchange = &connection->exchange;
    json_error_t cause;
    json_t *message = json_loadb(line, length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &cause);
    size_t batched = json_array_size(message);
    if (message && (!json_is_array(message) || (batched && batched <= LARGEST_BATCH))) {
        exchange->is_batch = batched;
        exchange->requests = batched ? message : json_pack("[o]", message);
        exchange_continue(connection);
        return;
    }
    if (message) {
        exchange_refuse(connection, "a batch holds 1 to 10,000 requests");
    } else if (strspn(line, " \t\r") + 1 < length) {
        bool is_nan = memmem(line, length, "NaN", 3) || memmem(line, length, "Infinity", 8);
        AUTO_FREE char *why =
            xasprintf("not valid JSON at byte %d: %s%s", cause.position, cause.text,
                      is_nan ? "; send null for NaN and infinity" : "");
        send_error(connection, PARSE_ERROR, why);
    }
    json_decref(message);
    connection_resume(connection);
}
