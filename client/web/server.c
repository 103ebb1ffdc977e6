/* hps-dashboard FOLDER PORT text|json [STUDY], which `hpsctl dashboard` becomes.
 *
 * Other users of this machine can reach the port, and any web page can make the browser try. So
 * every path starts with a secret token, the Host must be this machine's, and all that can be
 * reached is the table of feeds, which only read. A cookie would not do for the token: browsers
 * send those to every port of a host. */
#include "client/glob.h"
#include "client/terminal.h"
#include "client/web/feed.h"
#include "client/web/page.h"
#include "core/memory.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <locale.h>
#include <microhttpd.h>
#include <signal.h>
#include <string.h>
#include <sys/random.h>

enum { TOKEN_BYTES = 16, MOST_CONNECTIONS = 64, IDLE_SECONDS = 30 };

struct server {
    const char *folder;
    char *root; /* "/TOKEN/" */
};

static const struct feed {
    const char *path;
    json_t *(*read)(struct client *client, json_int_t number, struct error *error);
} feeds[] = {
    {"studies", feed_studies}, {"study", feed_study}, {"insights", feed_insights},
    {"trials", feed_trials},   {"trial", feed_trial}, {"details", feed_details},
};

static const char *const headers[][2] = {
    {"Cache-Control", "no-store"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"},
};

/* Takes over `body`. */
static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               char *body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(body), body, MHD_RESPMEM_MUST_FREE);
    MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; i < COUNT(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
    return respond(connection, status, "text/plain; charset=utf-8", xstrdup(why));
}

static enum MHD_Result serve_feed(const struct server *server, const struct feed *feed,
                                  struct MHD_Connection *connection)
{
    const char *number = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "number");
    struct client client = {
        .arguments.folder = server->folder,
        .study = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "study")};
    struct error error;
    AUTO_JSON json_t *data = feed->read(&client, number ? strtoll(number, nullptr, 10) : 0, &error);
    unsigned failure = client.rpc ? MHD_HTTP_NOT_FOUND : MHD_HTTP_SERVICE_UNAVAILABLE;
    client_disconnect(&client);
    return data ? respond(connection, MHD_HTTP_OK, "application/json", json_text(data))
                : refuse(connection, failure, error.message);
}

/* Any port will do, since ssh may forward another one. */
static bool is_local(const char *host)
{
    return host && matches("@(127.0.0.1|localhost|\\[::1\\])?(:+([0-9]))", host);
}

/* Takes the same time wherever the first wrong letter is. */
static bool starts_with_secret(const char *url, const char *secret)
{
    if (strlen(url) < strlen(secret))
        return false;
    int difference = 0;
    for (size_t i = 0; secret[i]; i++)
        difference |= url[i] ^ secret[i];
    return !difference;
}

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state)
{
    const struct server *server = context;
    if (!is_local(MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host")) ||
        !starts_with_secret(url, server->root))
        return refuse(connection, MHD_HTTP_FORBIDDEN,
                      "Open the whole address that \"hpsctl dashboard\" printed.\n");
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "The dashboard only reads.\n");
    const char *path = url + strlen(server->root);
    for (size_t i = 0; i < COUNT(feeds); i++)
        if (strcmp(path, feeds[i].path) == 0)
            return serve_feed(server, &feeds[i], connection);
    if (*path)
        return refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
    struct text page = {};
    text_add_page(&page, "null");
    return respond(connection, MHD_HTTP_OK, "text/html; charset=utf-8", text_take(&page));
}

static char *make_root()
{
    unsigned char token[TOKEN_BYTES];
    if (getentropy(token, sizeof token) < 0)
        return nullptr;
    struct text root = {};
    text_add_string(&root, "/");
    for (size_t i = 0; i < sizeof token; i++)
        text_printf(&root, "%02x", token[i]);
    text_add_string(&root, "/");
    return text_take(&root);
}

static struct MHD_Daemon *listen_on(uint16_t port, struct server *server)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    return MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION, port,
                            nullptr, nullptr, answer, server, MHD_OPTION_SOCK_ADDR, &address,
                            MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS,
                            MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
}

static void print_address(struct MHD_Daemon *daemon, const char *root, const char *study,
                          bool as_json)
{
    AUTO_TEXT struct text url = {};
    text_printf(&url, "http://127.0.0.1:%d%s%s",
                MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port, root,
                study ? "#" : "");
    for (; study && *study; study++)
        text_printf(&url, isalnum((unsigned char)*study) || strchr("-_.", *study) ? "%c" : "%%%02X",
                    (unsigned char)*study);
    printf(as_json ? "{\"url\":\"%s\"}\n" : "%s\n", url.bytes);
    say("Open this address in a browser, and keep it to yourself. Ctrl-C ends the dashboard.\n");
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        say("hps-dashboard: start it with: hpsctl dashboard\n");
        return 2;
    }
    setlocale(LC_CTYPE, "C.UTF-8");
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigprocmask(SIG_BLOCK, &endings, nullptr);
    AUTO_FREE char *root = make_root();
    struct server server = {argv[1], root};
    struct MHD_Daemon *daemon = root ? listen_on(strtoul(argv[2], nullptr, 10), &server) : nullptr;
    if (!daemon) {
        say("hpsctl: cannot listen on port %s: %m; choose another with --port\n", argv[2]);
        return 1;
    }
    print_address(daemon, root, argv[4], strcmp(argv[3], "json") == 0);
    sigwait(&endings, &(int){0});
    MHD_stop_daemon(daemon);
    return 0;
}
