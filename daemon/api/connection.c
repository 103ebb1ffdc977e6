#include "core/memory.h"
#include "daemon/api/server.h"
#include "daemon/api/watch.h"

#include <string.h>
#include <sys/param.h>

/* What a connection may have buffered before we stop reading or serving it. */
enum { COMFORTABLE = 256 << 10 };

struct outgoing {
    uv_write_t request;
    struct text text;
};

static void destroy_if_unused(struct connection *connection)
{
    if (connection->is_closed && !exchange_is_busy(&connection->exchange)) {
        exchange_clear(&connection->exchange);
        text_clear(&connection->input);
        free(connection);
    }
}

static void on_closed(uv_handle_t *pipe)
{
    struct connection *connection = (struct connection *)pipe;
    connection->is_closed = true;
    destroy_if_unused(connection);
}

void connection_close(struct connection *connection)
{
    struct server *server = connection->server;
    if (connection->is_closing)
        return;
    connection->is_closing = true;
    if (connection->is_ready)
        TAILQ_REMOVE(&server->ready, connection, ready_link);
    TAILQ_REMOVE(&server->connections, connection, link);
    server->connection_count--;
    server->buffered -= connection->buffered;
    watch_forget(server, connection);
    uv_close((uv_handle_t *)&connection->pipe, on_closed);
}

/* Brings the server's total up to date, and returns whether the connection may keep what it has. */
static bool account(struct connection *connection)
{
    struct server *server = connection->server;
    server->buffered -= connection->buffered;
    connection->buffered = connection->input.length + connection->pipe.write_queue_size;
    server->buffered += connection->buffered;
    return server->buffered <= MOST_BUFFERED || connection->buffered <= sizeof server->piece;
}

static void on_written(uv_write_t *request, int status)
{
    struct outgoing *outgoing = (struct outgoing *)request;
    struct connection *connection = (struct connection *)request->handle;
    text_clear(&outgoing->text);
    free(outgoing);
    if (status < 0)
        connection_close(connection);
    else
        connection_serve(connection);
}

void connection_send(struct connection *connection, struct text *message)
{
    uv_stream_t *stream = (uv_stream_t *)&connection->pipe;
    text_add_string(message, "\n");
    uv_buf_t rest = uv_buf_init(message->bytes, message->length);
    int sent = connection->is_closing ? UV_EPIPE : uv_try_write(stream, &rest, 1);
    if (sent == (int)message->length) {
        text_clear(message);
        return;
    }
    if ((sent < 0 && sent != UV_EAGAIN) || stream->write_queue_size > MOST_UNREAD ||
        connection->server->daemon->is_stopping) {
        text_clear(message);
        connection_close(connection);
        return;
    }
    struct outgoing *outgoing = NEW(struct outgoing, 1);
    outgoing->text = *message;
    *message = (struct text){};
    rest = uv_buf_init(rest.base + MAX(sent, 0), rest.len - MAX(sent, 0));
    uv_write(&outgoing->request, stream, &rest, 1, on_written);
    if (!account(connection))
        connection_close(connection);
}

static void refuse(struct connection *connection, const char *reason)
{
    exchange_refuse(connection, reason);
    connection_close(connection);
}

static void lend_buffer(uv_handle_t *pipe, size_t suggested, uv_buf_t *buffer)
{
    struct server *server = ((struct connection *)pipe)->server;
    *buffer = uv_buf_init(server->piece, sizeof server->piece);
}

static void on_read(uv_stream_t *pipe, ssize_t length, const uv_buf_t *buffer)
{
    struct connection *connection = (struct connection *)pipe;
    if (length >= 0) {
        text_drop(&connection->input, connection->taken);
        connection->searched -= connection->taken;
        connection->taken = 0;
        text_add(&connection->input, buffer->base, length);
    } else {
        /* A client may stop writing and still wait for its replies. */
        connection->has_ended = true;
        text_add_string(&connection->input, "\n");
    }
    connection_serve(connection);
}

static void read_if(struct connection *connection, bool wanted)
{
    wanted &= !connection->has_ended;
    if (wanted && !connection->is_reading)
        uv_read_start((uv_stream_t *)&connection->pipe, lend_buffer, on_read);
    if (!wanted && connection->is_reading)
        uv_read_stop((uv_stream_t *)&connection->pipe);
    connection->is_reading = wanted;
}

/* The length of the next line with its newline, or 0 if it is not whole yet. */
static size_t next_line(struct connection *connection)
{
    const struct text *input = &connection->input;
    size_t from = connection->searched;
    const char *end =
        from < input->length ? memchr(input->bytes + from, '\n', input->length - from) : nullptr;
    connection->searched = end ? (size_t)(end - input->bytes) : input->length;
    return end ? connection->searched + 1 - connection->taken : 0;
}

static void serve_line(struct connection *connection, size_t length)
{
    const char *line = connection->input.bytes + connection->taken;
    connection->searched = connection->taken += length;
    exchange_begin(connection, line, length);
    if (connection->taken == connection->input.length) {
        text_clear(&connection->input);
        connection->searched = connection->taken = 0;
    }
}

void connection_serve(struct connection *connection)
{
    struct exchange *exchange = &connection->exchange;
    if (connection->is_closing)
        return;
    size_t length = next_line(connection), unsent = connection->pipe.write_queue_size;
    bool is_free = !exchange_is_busy(exchange) && unsent <= COMFORTABLE &&
                   !connection->server->daemon->is_stopping;
    if (connection->searched - connection->taken > LONGEST_REQUEST)
        refuse(connection, "the request is longer than the limit of 16 MiB; send it in parts");
    else if (!account(connection))
        refuse(connection, "too many large requests at once; try again later");
    else if (is_free && exchange_has_more(exchange))
        exchange_continue(connection);
    else if (is_free && length)
        serve_line(connection, length);
    else if (is_free && connection->has_ended && !unsent && watch_is_over(connection))
        connection_close(connection);
    if (!connection->is_closing) {
        account(connection);
        read_if(connection, !length || connection->input.length - connection->taken < COMFORTABLE);
    }
}

static void serve_ready(uv_idle_t *resumer)
{
    struct server *server = resumer->data;
    size_t count = 0;
    struct connection *connection;
    TAILQ_FOREACH (connection, &server->ready, ready_link)
        count++;
    while (count-- && (connection = TAILQ_FIRST(&server->ready))) {
        TAILQ_REMOVE(&server->ready, connection, ready_link);
        connection->is_ready = false;
        connection_serve(connection);
    }
    if (TAILQ_EMPTY(&server->ready))
        uv_idle_stop(resumer);
}

void connection_resume(struct connection *connection)
{
    if (connection->is_closing) {
        destroy_if_unused(connection);
    } else if (!connection->is_ready && (connection->input.length || connection->has_ended ||
                                         exchange_has_more(&connection->exchange))) {
        connection->is_ready = true;
        TAILQ_INSERT_TAIL(&connection->server->ready, connection, ready_link);
        uv_idle_start(&connection->server->resumer, serve_ready);
    }
}

void connection_accept(struct server *server)
{
    struct connection *connection = NEW(struct connection, 1);
    connection->server = server;
    uv_pipe_init(&server->daemon->loop, &connection->pipe, false);
    uv_unref((uv_handle_t *)&connection->pipe);
    TAILQ_INSERT_TAIL(&server->connections, connection, link);
    server->connection_count++;
    if (uv_accept((uv_stream_t *)&server->listener, (uv_stream_t *)&connection->pipe) < 0)
        connection_close(connection);
    else if (server->connection_count > server->connection_limit)
        refuse(connection, "too many connections; close some and try again");
    else
        read_if(connection, true);
}
