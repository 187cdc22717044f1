#include "compositor/overlay/feed.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/options.h"
#include "base/text.h"
#include "ipc/helper.h"
#include "ipc/wine_bus.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* A game may start SDL's gamepads a while after its graphics, and should not then find two. */
#define UINPUT_AFTER_NS INT64_C(2000000000)

_Static_assert(sizeof(struct ipc_input) <= IPC_CHANNEL_SIZE, "the input fits its channel");

void feed_init(struct feed *feed, struct link *link)
{
    int64_t now_ns = clock_now_ns();
    *feed = (struct feed){link, {.writer_id = now_ns}, .wine_socket = -1, .uinput.fd = -1, .served_ns = now_ns};
    if (!text_ends_with(ipc_helper_identity(link)->exe, ".exe") || !wine_bus_address(&feed->wine_address))
        return;
    feed->wine_socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    /* The kernel picks a name for the replies to come to. */
    (void)bind(feed->wine_socket, (struct sockaddr *)&(struct sockaddr_un){AF_UNIX}, sizeof(sa_family_t));
}

void feed_rest(struct feed *feed)
{
    struct game_input idle = feed->input.now;
    idle.down = (struct switches){0};
    idle.pointing = false;
    idle.player = (struct player_state){0};
    memset(idle.axes, 0, sizeof idle.axes);
    feed_exchange(feed, &(struct feed_moment){&idle, .now_ns = clock_now_ns()});
}

void feed_finish(struct feed *feed)
{
    feed->uinput_tried = true;
    feed_rest(feed);
    uinput_close(&feed->uinput);
    if (feed->wine_socket >= 0)
        (void)close(feed->wine_socket);
}

static void add_edge(struct ipc_input *input, const struct feed_moment *moment, unsigned number)
{
    const struct game_input *now = moment->input;
    bool down = switch_is_down(&now->down, number);
    if (down == switch_is_down(&input->now.down, number))
        return;
    switch_set(&input->now.down, number, down);
    struct ipc_edge *edge = &input->edges[input->edge_count++ % IPC_EDGES];
    *edge = (struct ipc_edge){(uint16_t)number, down, .pointer = {-1, -1}};
    if (number < USAGE_CTRL)
        edge->text = moment->text;
    if (now->pointing)
        memcpy(edge->pointer, now->pointer, sizeof edge->pointer);
}

static bool exchange_with_wine(struct feed *feed)
{
    if (feed->wine_socket < 0)
        return false;
    /* Once connected, the socket takes datagrams from the bus alone. */
    if (send(feed->wine_socket, &feed->input, sizeof feed->input, MSG_NOSIGNAL) < 0 && errno != EAGAIN) {
        feed->wine_feedback = (struct ipc_feedback){0};
        (void)connect(feed->wine_socket, (struct sockaddr *)&feed->wine_address, sizeof feed->wine_address);
        return false;
    }
    struct ipc_feedback reply;
    while (recv(feed->wine_socket, &reply, sizeof reply, 0) == (ssize_t)sizeof reply) {
        if (reply.serves_pad && !feed->wine_feedback.serves_pad)
            log_info("controls: Wine has the controllers as an XInput gamepad");
        feed->wine_feedback = reply;
    }
    if (feed->wine_feedback.serves_pad)
        feed->feedback = feed->wine_feedback;
    return feed->wine_feedback.serves_pad;
}

static void exchange_with_uinput(struct feed *feed, int64_t now_ns)
{
    if (!feed->uinput_tried && feed->input.has_pad && now_ns - feed->served_ns > UINPUT_AFTER_NS) {
        feed->uinput_tried = true;
        if (uinput_open(&feed->uinput))
            log_info("controls: the controllers are a gamepad through /dev/uinput");
        else
            log_info("controls: the game has no gamepad from SDL, and /dev/uinput cannot make one: %m");
    }
    if (feed->uinput.fd >= 0) {
        uinput_exchange(&feed->uinput, &feed->input.now, now_ns, &feed->feedback);
        /* A game that has SDL but not its gamepads is played with the mouse. Of any other, nothing is known. */
        feed->feedback.pad_opened = !feed->feedback.serves_mouse;
    }
}

void feed_exchange(struct feed *feed, const struct feed_moment *moment)
{
    struct ipc_input *input = &feed->input;
    /* Modifiers first, so that they are down for the key or the click that they go with. */
    for (unsigned i = 0; i < SWITCH_COUNT; i++)
        add_edge(input, moment, (i + USAGE_CTRL) % SWITCH_COUNT);
    input->now = *moment->input;
    input->written_ns = moment->now_ns;
    input->has_pad |= moment->has_pad;
    input->worn = moment->worn;
    ipc_write(feed->link, IPC_CHANNEL_INPUT, input, sizeof *input);

    ipc_read(feed->link, IPC_CHANNEL_FEEDBACK, &feed->feedback, sizeof feed->feedback);
    if (feed->feedback.serves_pad || exchange_with_wine(feed) || !options()->uinput) {
        feed->served_ns = moment->now_ns;
        feed->uinput_tried = false;
        uinput_close(&feed->uinput);
    } else {
        exchange_with_uinput(feed, moment->now_ns);
    }
}
