#include "base/files.h"

#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(int error)
{
    errno = error;
    return false;
}

bool file_make_parent(const char *path)
{
    char folder[PATH_MAX];
    if (!path_format(folder, "%s", path))
        return fail(ENAMETOOLONG);
    for (char *slash = folder; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (access(folder, F_OK) != 0 && mkdir(folder, 0700) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

/* Files in /proc state no size, so this reads until the end comes. */
static char *read_to_end(int fd, size_t limit_bytes, size_t *size)
{
    char *data = NULL;
    for (size_t capacity = 0;;) {
        if (*size == capacity) {
            capacity = capacity ? capacity * 2 : 4096;
            char *larger = realloc(data, capacity + 1);
            if (!larger)
                break;
            data = larger;
        }
        const ssize_t got = read(fd, data + *size, capacity - *size);
        if (got == 0) {
            data[*size] = '\0';
            return data;
        }
        if (got < 0 && errno != EINTR)
            break;
        *size += got > 0 ? (size_t)got : 0;
        if (*size > limit_bytes) {
            errno = EFBIG;
            break;
        }
    }
    free(data);
    return NULL;
}

char *file_read(const char *path, size_t limit_bytes, size_t *size)
{
    /* Without O_NONBLOCK a named pipe would hold the caller for ever. */
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return NULL;
    size_t length = 0;
    char *data = read_to_end(fd, limit_bytes, &length);
    const int error = errno;
    close(fd);
    errno = error;
    if (size)
        *size = length;
    return data;
}

bool file_read_all(int fd, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got = read(fd, (char *)data + done, size - done);
        if (got == 0)
            return fail(ENODATA);
        if (got < 0 && errno != EINTR)
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool file_write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t wrote = write(fd, (const char *)data + done, size - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

bool file_save(const char *path, const void *data, size_t size)
{
    char resolved[PATH_MAX], temporary[PATH_MAX];
    struct stat old;
    /* A link that leads nowhere yet would be replaced. */
    if (lstat(path, &old) == 0 && stat(path, &old) != 0) {
        const int made = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        if (made < 0)
            return false;
        close(made);
    }
    const bool exists = realpath(path, resolved) && stat(resolved, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return fail(S_ISDIR(old.st_mode) ? EISDIR : EINVAL);
    if (exists && access(resolved, W_OK) != 0)
        return false;
    if (exists)
        path = resolved;
    if (!path_format(temporary, "%s.XXXXXX", path))
        return fail(ENAMETOOLONG);
    const int fd = file_make_parent(path) ? mkostemp(temporary, O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    const bool saved = (!exists || fchmod(fd, old.st_mode & 0777) == 0) && file_write_all(fd, data, size) &&
                       fsync(fd) == 0 && rename(temporary, path) == 0;
    const int error = errno;
    close(fd);
    if (!saved)
        unlink(temporary);
    return saved || fail(error);
}
