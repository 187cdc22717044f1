/* `unflat-present --probe SECONDS`: checks the way to the headset without a game. */
#pragma once

/* Shows a dim colour in each eye for that long, or with 0 until the process is ended. Reports on standard output and
 * standard error, and returns the exit status. */
int probe_run(double seconds);
