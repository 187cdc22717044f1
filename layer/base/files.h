/* Whole files. Any thread may call; every call waits for the disk. On failure errno says why. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Makes the folder that holds `path` and those above it, private to the user. */
bool file_make_parent(const char *path);

/* The contents of a file with a NUL after them, for the caller to free(). NULL with EFBIG past `limit_bytes`.
 * `size` may be NULL. */
char *file_read(const char *path, size_t limit_bytes, size_t *size);

/* Exactly `size` bytes. If the file ends first, errno is ENODATA. */
bool file_read_all(int fd, void *data, size_t size);
bool file_write_all(int fd, const void *data, size_t size);

/* Replaces the file, or makes it and its folder. A crash leaves the old contents or the new. A symbolic link is
 * followed, an existing file keeps its permissions, and a new one is private to the user. */
bool file_save(const char *path, const void *data, size_t size);
