#include "ipc/control.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/process.h"
#include "base/text.h"
#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define FOLDER "unflat-running"
#define SUFFIX ".socket"
#define PATIENCE_S 5
/* Before its request, the command waits in turn for each game that is stopped. */
#define REQUEST_PATIENCE_S (CONTROL_MAX_GAMES * PATIENCE_S)
#define BACKLOG 8

static char own_path[PATH_MAX];
static _Atomic pid_t owner; /* of that socket; a forked child must leave it */

void control_set_patience(int connection, int seconds)
{
    const struct timeval patience = {seconds};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
}

bool control_send(void *connection, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t sent = send(*(int *)connection, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool control_receive(void *connection, void *data, size_t size)
{
    return file_read_all(*(int *)connection, data, size);
}

bool control_send_text(int connection, const char *text)
{
    char whole[CONTROL_TEXT_BYTES] = {0};
    (void)snprintf(whole, sizeof whole, "%s", text);
    return control_send(&connection, whole, sizeof whole);
}

bool control_receive_text(int connection, char text[CONTROL_TEXT_BYTES])
{
    const bool received = control_receive(&connection, text, CONTROL_TEXT_BYTES);
    text[received ? CONTROL_TEXT_BYTES - 1 : 0] = '\0';
    return received;
}

/* An address has room for 107 bytes, which a home folder's path can exceed. */
static bool address_in(struct sockaddr_un *address, int folder, const char *name)
{
    *address = (struct sockaddr_un){AF_UNIX};
    const int length = snprintf(address->sun_path, sizeof address->sun_path, "/proc/self/fd/%d/%s", folder, name);
    return length < (int)sizeof address->sun_path;
}

static bool is_own_user(int connection, int *pid)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    *pid = peer.pid;
    return peer.uid == geteuid();
}

/* Returns the connection or -1. The socket of a game that has crashed is removed. */
static int connect_to(int folder, const char *name)
{
    struct sockaddr_un address;
    if (!text_ends_with(name, SUFFIX) || !address_in(&address, folder, name))
        return -1;
    const int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return -1;
    control_set_patience(connection, PATIENCE_S);
    if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0)
        return connection;
    if (errno == ECONNREFUSED)
        unlinkat(folder, name, 0);
    close(connection);
    return -1;
}

/* False unless it is the user's game. One that is stopped still counts, so that the user is told of it. */
static bool hear_greeting(struct running_game *game)
{
    if (!is_own_user(game->connection, &game->pid))
        return false;
    errno = 0;
    game->answers = control_receive_text(game->connection, game->name);
    return game->answers || errno == EAGAIN;
}

static size_t find_in(const char *path, struct running_game *games, size_t room)
{
    size_t count = 0;
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && count < room && (entry = readdir(folder));) {
        games[count] = (struct running_game){connect_to(dirfd(folder), entry->d_name)};
        if (games[count].connection < 0)
            continue;
        if (hear_greeting(&games[count]))
            count++;
        else
            close(games[count].connection);
    }
    if (folder)
        closedir(folder);
    return count;
}

size_t control_find(struct running_game games[CONTROL_MAX_GAMES])
{
    char path[PATH_MAX];
    const char *home = getenv("HOME");
    size_t count = path_user(path, USER_STATE, FOLDER) ? find_in(path, games, CONTROL_MAX_GAMES) : 0;
    if (home && path_format(path, "%s/" FLATPAK_STEAM_HOME "/.local/state/" FOLDER, home))
        count += find_in(path, games + count, CONTROL_MAX_GAMES - count);
    return count;
}

static void remove_stale_sockets(DIR *folder)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const int connection = connect_to(dirfd(folder), entry->d_name);
        if (connection >= 0)
            close(connection);
    }
}

/* It gets its name only once it listens, or another game could take it for a stale one. */
static bool listen_in(int listener, int folder, const char *name)
{
    char unready[NAME_MAX];
    struct sockaddr_un address;
    (void)snprintf(unready, sizeof unready, "%s.new", name);
    /* Linux gives the file the socket's own mode. */
    if (!address_in(&address, folder, unready) || fchmod(listener, 0600) != 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof address) != 0)
        return false;
    return listen(listener, BACKLOG) == 0 && renameat(folder, unready, folder, name) == 0;
}

static int open_listener(void)
{
    char path[PATH_MAX], name[64];
    /* Containers may repeat a process's number. */
    (void)snprintf(name, sizeof name, "%d-%" PRIx64 SUFFIX, (int)getpid(), (uint64_t)clock_now_ns());
    errno = ENOENT;
    const bool has_folder =
        path_user(path, USER_STATE, FOLDER) && path_format(own_path, "%s/%s", path, name) && file_make_parent(own_path);
    DIR *folder = has_folder ? opendir(path) : NULL;
    const int listener = folder ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    if (folder)
        remove_stale_sockets(folder);
    if (listener >= 0 && listen_in(listener, dirfd(folder), name))
        owner = getpid();
    else
        log_info("`unflat capture` cannot reach this game, as no socket can be made in %s: %m", path);
    if (listener >= 0 && !owner)
        close(listener);
    if (folder)
        closedir(folder);
    return owner ? listener : -1;
}

__attribute__((destructor)) static void remove_own_socket(void)
{
    if (owner == getpid())
        unlink(own_path);
}

static void answer(const struct control_calls *calls, int connection)
{
    char request[CONTROL_TEXT_BYTES];
    int pid;
    control_set_patience(connection, REQUEST_PATIENCE_S);
    const bool greeted =
        is_own_user(connection, &pid) && calls->is_playing() && control_send_text(connection, process_exe_name());
    if (greeted && control_receive_text(connection, request))
        calls->serve(request, connection);
}

static ino_t inode_of(int fd)
{
    struct stat file;
    return fstat(fd, &file) == 0 ? file.st_ino : 0;
}

static void *serve(void *calls)
{
    const int listener = open_listener();
    /* A game may close descriptors that are not its own, and get the number again for one of its sockets. */
    for (const ino_t inode = inode_of(listener); inode && inode_of(listener) == inode;) {
        const int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (connection < 0) {
            clock_sleep_until(clock_now_ns() + WHOLE_SECONDS(1));
            continue;
        }
        answer(calls, connection);
        close(connection);
    }
    return NULL;
}

void control_listen(const struct control_calls *calls)
{
    pthread_t thread;
    if (thread_start(&thread, "unflat-control", serve, (void *)calls))
        pthread_detach(thread);
    else
        log_info("`unflat capture` cannot reach this game, as no thread can be started");
}
