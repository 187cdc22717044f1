/* What this process is. Any thread may call. */
#pragma once

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define HELPER_NAME "unflat-present"
/* How the names of the variables start that tell the helper which game it serves. */
#define HELPER_VARIABLE "UNFLAT_HELPER_"

/* The version and commit, in under 32 bytes. In a binary it follows BUILD_MARK, where part_build_id() finds it. */
const char *build_id(void);
#define BUILD_MARK "@(#)unflat "

/* Whether UNFLAT is on and DISABLE_UNFLAT is not. */
bool process_wants_unflat(void);
/* Whether this is the helper process, which the Vulkan layer leaves alone. */
bool process_is_helper(void);
/* The program's file name without its folder; under Wine, that of the Windows program. */
const char *process_exe_name(void);
/* Where that file is, as Linux names it. Waits for the disk. */
void process_exe_path(char path[PATH_MAX]);
/* The Steam application's number, or "" outside Steam. */
const char *process_steam_id(void);

/* When a process began, in clock ticks since boot; 0 if it has ended. An exec does not change it. */
uint64_t process_start_ticks(pid_t pid);
uint64_t process_now_ticks(void);

/* Starts a joinable thread that takes none of the game's signals. `name` has 15 characters at most. */
bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);
