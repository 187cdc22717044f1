/* An SDL game that prints its input: each event, and the polled state whenever that changes. It is built for SDL 2
 * and 3 against their own headers. Its argument says how it takes events: poll (the default), peep, wait or callbacks;
 * or `mouse`, to poll and have no gamepads. It obeys lines on standard input: plug, unplug          a second gamepad,
 * which stands for a physical one button N 0|1, axis N VALUE     move that gamepad rumble HEAVY LIGHT MS stall take no
 * events until the next line and answers each with "did" and the line. */
#include "swapchain.h"

#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef WITH_SDL3
#define SDL_ENABLE_OLD_NAMES
#define SDL_MAIN_HANDLED
#include <SDL3/SDL.h>
#include <SDL3/SDL_main.h>
#include <SDL3/SDL_vulkan.h>
#define EITHER(in_2, in_3) in_3
#else
#include <SDL2/SDL.h>
#include <SDL2/SDL_vulkan.h>
#define EITHER(in_2, in_3) in_2
#endif

#define WIDTH 320
#define HEIGHT 240

static SDL_Window *window;
static SDL_GameController *pad;
static SDL_Joystick *physical;
static int physical_key;

static void on_pad_event(const SDL_Event *event)
{
    if (event->type == SDL_CONTROLLERDEVICEADDED) {
        pad = SDL_GameControllerOpen(event->EITHER(cdevice, gdevice).which);
        printf("pad added %s\n", SDL_GameControllerName(pad));
    } else if (event->type == SDL_CONTROLLERDEVICEREMOVED) {
        SDL_GameController *gone = SDL_GameControllerFromInstanceID(event->EITHER(cdevice, gdevice).which);
        pad = gone == pad ? NULL : pad;
        SDL_GameControllerClose(gone);
        printf("pad removed\n");
    } else if (event->type == SDL_CONTROLLERBUTTONDOWN || event->type == SDL_CONTROLLERBUTTONUP) {
        printf("pad %s %d\n", SDL_GameControllerGetStringForButton(event->EITHER(cbutton, gbutton).button),
               event->type == SDL_CONTROLLERBUTTONDOWN);
    } else if (event->type == SDL_CONTROLLERAXISMOTION) {
        printf("pad %s %d\n", SDL_GameControllerGetStringForAxis(event->EITHER(caxis, gaxis).axis),
               event->EITHER(caxis, gaxis).value);
    } else if (event->type == SDL_JOYBUTTONDOWN || event->type == SDL_JOYBUTTONUP) {
        printf("joystick button %d %d\n", event->jbutton.button, (int)event->jbutton.EITHER(state, down));
    }
}

static void on_event(const SDL_Event *event)
{
    unsigned of_window = EITHER(event->type == SDL_WINDOWEVENT ? event->window.event : 0, event->type);
    if (event->type == SDL_KEYDOWN || event->type == SDL_KEYUP)
        printf("key %s %d shift=%d\n", SDL_GetKeyName(event->key.EITHER(keysym.sym, key)),
               (int)event->key.EITHER(state, down), !!(event->key.EITHER(keysym.mod, mod) & KMOD_SHIFT));
    else if (event->type == SDL_TEXTINPUT)
        printf("text %s\n", event->text.text);
    else if (event->type == SDL_MOUSEMOTION)
        printf("motion %d %d by %d %d\n", (int)event->motion.x, (int)event->motion.y, (int)event->motion.xrel,
               (int)event->motion.yrel);
    else if (event->type == SDL_MOUSEBUTTONDOWN || event->type == SDL_MOUSEBUTTONUP)
        printf("click %d %d at %d %d\n", event->button.button, (int)event->button.EITHER(state, down),
               (int)event->button.x, (int)event->button.y);
    else if (event->type == SDL_MOUSEWHEEL)
        printf("wheel %d\n", (int)event->wheel.y);
    else if (of_window == SDL_WINDOWEVENT_FOCUS_GAINED || of_window == SDL_WINDOWEVENT_FOCUS_LOST)
        printf("focus %d\n", of_window == SDL_WINDOWEVENT_FOCUS_GAINED);
    else
        on_pad_event(event);
}

static void take_events(const char *style)
{
    SDL_Event events[8];
    if (strcmp(style, "peep") == 0) {
        SDL_PumpEvents();
        for (int count; (count = SDL_PeepEvents(events, 8, SDL_GETEVENT, SDL_FIRSTEVENT, SDL_LASTEVENT)) > 0;)
            for (int i = 0; i < count; i++)
                on_event(&events[i]);
        return;
    }
    if (strcmp(style, "wait") == 0 && SDL_WaitEventTimeout(events, 30))
        on_event(events);
    while (SDL_PollEvent(events))
        on_event(events);
}

static void print_state(void)
{
    static char last[256];
    unsigned buttons = 0;
    int axes[6] = {0};
    for (int i = 0; pad && i < 15; i++)
        buttons |= (unsigned)SDL_GameControllerGetButton(pad, i) << i;
    for (int i = 0; pad && i < 6; i++)
        axes[i] = SDL_GameControllerGetAxis(pad, i);
    EITHER(int, float) x, y;
    unsigned mouse = SDL_GetMouseState(&x, &y);
    bool focused = (SDL_GetWindowFlags(window) & SDL_WINDOW_INPUT_FOCUS) && SDL_GetKeyboardFocus() == window;
    char now[sizeof last];
    (void)snprintf(now, sizeof now, "state buttons=%x axes=%d,%d,%d,%d,%d,%d mouse=%d,%d,%u w=%d focused=%d", buttons,
                   axes[0], axes[1], axes[2], axes[3], axes[4], axes[5], (int)x, (int)y, mouse,
                   (int)SDL_GetKeyboardState(NULL)[SDL_SCANCODE_W], focused);
    if (strcmp(now, last) != 0)
        puts(memcpy(last, now, sizeof last));
}

/* It lacks the Guide button, so its own numbers for the later ones are not the gamepad's. */
static void plug(void)
{
    SDL_VirtualJoystickDesc description = {.version = EITHER(SDL_VIRTUAL_JOYSTICK_DESC_VERSION, sizeof description),
                                           .type = SDL_JOYSTICK_TYPE_GAMECONTROLLER,
                                           .naxes = 6,
                                           .nbuttons = 14,
                                           .button_mask = 0x7fff & ~(1 << SDL_CONTROLLER_BUTTON_GUIDE),
                                           .name = "Physical"};
    physical_key = (int)EITHER(SDL_JoystickAttachVirtualEx, SDL_AttachVirtualJoystick)(&description);
    physical = SDL_JoystickOpen(physical_key);
}

/* As a thread does that still waits while the game shuts down. */
static void wait_without_events(void)
{
    SDL_Init(EITHER(SDL_INIT_TIMER, SDL_INIT_HAPTIC));
    SDL_QuitSubSystem(SDL_INIT_VIDEO);
    printf("waited %d\n", (int)SDL_WaitEvent(&(SDL_Event){0}));
    _Exit(0);
}

static void obey(void)
{
    char line[80];
    if (poll(&(struct pollfd){0, POLLIN}, 1, 0) != 1)
        return;
    if (!fgets(line, sizeof line, stdin))
        exit(0);
    char *rest = line + strcspn(line, " \n");
    long numbers[3];
    for (int i = 0; i < 3; i++)
        numbers[i] = strtol(rest, &rest, 10);
    if (strstr(line, "plug") == line)
        plug();
    else if (strstr(line, "unplug"))
        SDL_JoystickDetachVirtual(EITHER(0, physical_key));
    else if (strstr(line, "button"))
        SDL_JoystickSetVirtualButton(physical, (int)numbers[0], numbers[1]);
    else if (strstr(line, "axis"))
        SDL_JoystickSetVirtualAxis(physical, (int)numbers[0], (Sint16)numbers[1]);
    else if (strstr(line, "shut"))
        wait_without_events();
    else if (strstr(line, "rumble"))
        printf("rumbled %d\n", SDL_GameControllerRumble(pad, numbers[0], numbers[1], numbers[2]) == EITHER(0, true));
    printf("did %s", line);
    if (strstr(line, "stall") && fgets(line, sizeof line, stdin))
        printf("did %s", line);
}

#ifdef WITH_SDL3
static SDL_AppResult on_start(void **state, int argc, char **argv)
{
    (void)state, (void)argc, (void)argv;
    return SDL_APP_CONTINUE;
}

static SDL_AppResult on_frame(void *state)
{
    (void)state;
    obey();
    print_state();
    swapchain_present();
    return SDL_APP_CONTINUE;
}

static SDL_AppResult on_dispatch(void *state, SDL_Event *event)
{
    (void)state;
    on_event(event);
    return SDL_APP_CONTINUE;
}
#endif

int main(int argc, char **argv)
{
    const char *style = argc > 1 ? argv[1] : "poll";
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    (void)setvbuf(stdin, NULL, _IONBF, 0);
    SDL_Init(SDL_INIT_VIDEO | (strcmp(style, "mouse") == 0 ? 0 : SDL_INIT_GAMECONTROLLER));
    window = EITHER(SDL_CreateWindow("listener", 0, 0, WIDTH, HEIGHT, SDL_WINDOW_VULKAN),
                    SDL_CreateWindow("listener", WIDTH, HEIGHT, SDL_WINDOW_VULKAN));
    VkSurfaceKHR surface;
    if (!window || !EITHER(SDL_Vulkan_CreateSurface(window, swapchain_instance(), &surface),
                           SDL_Vulkan_CreateSurface(window, swapchain_instance(), NULL, &surface))) {
        puts(SDL_GetError());
        return 1;
    }
    EITHER(SDL_StartTextInput(), SDL_StartTextInput(window));
    swapchain_open(surface, (VkExtent2D){WIDTH, HEIGHT});
#ifdef WITH_SDL3
    if (strcmp(style, "callbacks") == 0)
        return SDL_EnterAppMainCallbacks(argc, argv, on_start, on_frame, on_dispatch, NULL);
#endif
    for (;;) {
        obey();
        take_events(style);
        print_state();
        swapchain_present();
    }
}
