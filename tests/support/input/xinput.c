/* A Windows program that prints the first XInput gamepad's state whenever it changes, and rumbles while B is down. */
/* clang-tidy-flags: --target=x86_64-w64-mingw32 */
#include <windows.h>

#include <stdio.h>
#include <xinput.h>

int main(void)
{
    for (DWORD last = (DWORD)-1;; Sleep(10)) {
        XINPUT_STATE state;
        if (XInputGetState(0, &state) != ERROR_SUCCESS || state.dwPacketNumber == last)
            continue;
        last = state.dwPacketNumber;
        const XINPUT_GAMEPAD *pad = &state.Gamepad;
        printf("buttons=%x left=%d,%d trigger=%d;\n", pad->wButtons, pad->sThumbLX, pad->sThumbLY, pad->bRightTrigger);
        (void)fflush(stdout);
        XInputSetState(0, &(XINPUT_VIBRATION){pad->wButtons & XINPUT_GAMEPAD_B ? 65535 : 0, 0});
    }
}
