/* Where the helper and the shim in Wine's device process meet: a datagram socket, one for each Wine prefix, that takes
 * struct ipc_input and answers with struct ipc_feedback. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

static inline bool wine_bus_address(struct sockaddr_un *address)
{
    const char *private_folder = getenv("XDG_RUNTIME_DIR");
    const char *prefix = getenv("WINEPREFIX");
    /* A prefix is told by its inode, as Wine itself does: its path has many spellings. */
    struct stat status = {0};
    if (!private_folder || (prefix && stat(prefix, &status) != 0))
        return false;
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path, sizeof address->sun_path, "%s/unflat-wine-%llx-%llx", private_folder,
                          (unsigned long long)status.st_dev, (unsigned long long)status.st_ino);
    return length > 0 && (size_t)length < sizeof address->sun_path;
}
