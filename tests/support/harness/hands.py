"""A player with scripted controllers in the mock runtime, and what that player sees."""

import numpy as np

from .game import conjugate, rotate

FRAME = "valve/frame_controller_valve"

PANEL_WIDTH_PX = 1024
PAGES = ["View", "Layout", "Cinema", "Comfort", "Hands", "Buttons", "Keys"]
ROW_BUTTONS = {"less": 485, "more": 805, "reset": 940}
KEY_ROWS = ["`1234567890-=\b", "\tqwertyuiop[]\\", "\033asdfghjkl;'\r", "SSzxcvbnm,./", " "]
SPRITE_SIZES = {"dot": (32, 32), "cursor": (48, 48), "ray": (8, 64), "controller": (256, 256),
                "notice": (1024, 120)}


def sprites(layers, name):
    """The quads that show the panel, or one of SPRITE_SIZES."""
    quads = [layer for layer in layers if layer["type"] == "quad" and layer["flags"]]
    if name == "panel":
        return [quad for quad in quads if quad["rect"][2] == PANEL_WIDTH_PX and not sprites([quad], "notice")]
    return [quad for quad in quads if tuple(quad["rect"][2:]) == SPRITE_SIZES[name]]


def point_of(quad, across, down):
    """A place on a quad, given as fractions from its top left."""
    width, height = quad["size"]
    return quad["position"] + rotate(quad["orientation"], ((across - 0.5) * width, (0.5 - down) * height, 0))


class Hands:
    """A component is named as "right/a/click". The buttons that the methods use are the Steam Frame's."""

    def __init__(self, mock):
        self.mock = mock
        self.place = 0.16, -0.22, -0.4  # of the right hand, when it points

    @staticmethod
    def line(component, *values):
        side, rest = component.split("/", 1)
        return f"input /user/hand/{side}/input/{rest} {' '.join(map(str, values))}"

    def set(self, component, *values):
        return self.mock.send(self.line(component, *values), "wait 2 frames")

    def tap(self, component, hold="2 frames"):
        return self.mock.send(self.line(component, 1), f"wait {hold}", self.line(component, 0), "wait 2 frames")

    def layers(self):
        """Those of the next frame that has any."""
        after = self.mock.send()
        return self.mock.wait("frame", lambda frame: frame["frame"] > after and frame["layers"])["layers"]

    def wait_layers(self, condition):
        after = self.mock.send()
        return self.mock.wait("frame", lambda frame: frame["frame"] > after and condition(frame["layers"]))["layers"]

    def game_quad(self):
        """The screen, the cinema's screen or the HUD."""
        return self.mock.wait_layer("quad", self.mock.send())

    def point(self, quad, across, down):
        """Points, waves the hand if the pointer sleeps, and waits until the dot is on the very spot."""
        spot = point_of(quad, across, down)
        x, y, z = spot - self.place
        yaw, pitch = np.degrees([np.arctan2(-x, -z), np.arctan2(y, np.hypot(x, z))])
        poses = [f"hand right {yaw} {pitch + nod} 0 {' '.join(map(str, self.place))}" for nod in (0, -10)]
        for _ in range(100):
            self.mock.send(poses[0], "wait 2 frames")
            if sprites(self.layers(), "dot"):
                self.wait_layers(lambda layers: any(np.allclose(dot["position"], spot, atol=1e-3)
                                                    for dot in sprites(layers, "dot")))
                return
            self.mock.send(poses[1], "wait 100 ms", "wait 1 frames")
        raise AssertionError("the pointer did not appear")

    def click(self, quad, across, down, button="right/trigger/value"):
        self.point(quad, across, down)
        self.tap(button)

    def panel(self):
        """Opens it if need be. On a busy machine a hold may be seen as a longer or a shorter one."""
        for _ in range(20):
            if found := sprites(self.layers(), "panel"):
                return found[0]
            self.tap("left/view/click", "700 ms")
            for _ in range(30):
                if not sprites(self.layers(), "panel"):
                    self.mock.send("wait 100 ms")
        raise AssertionError("the panel did not open")

    def click_panel(self, x_px, y_px):
        panel = self.panel()
        self.click(panel, x_px / PANEL_WIDTH_PX, y_px / panel["rect"][3])

    def open_page(self, title):
        self.click_panel(86 + 131 * PAGES.index(title), 51)
        self.wait_layers(lambda layers: [panel["rect"][3] < 500 for panel in sprites(layers, "panel")] ==
                         [title == "Keys"])

    def change(self, page, row, button):
        self.open_page(page)
        self.click_panel(ROW_BUTTONS[button], 123 + 60 * row)

    def type(self, text):
        self.open_page("Keys")
        for key in "".join("S" + key.lower() if key.isupper() else key for key in text):
            row = next(number for number, keys in enumerate(KEY_ROWS) if key in keys)
            self.click_panel(56 + 70 * KEY_ROWS[row].index(key), 123 + 60 * row)

    def recentre(self, game, with_height=False):
        """Holds View until the game's log shows it."""
        pattern = r"recentred, with height$" if with_height else r"recentred$"
        count = game.log.count("recentred, with height\n" if with_height else "recentred\n")
        self.set("left/view/click", 1)
        game.wait_log(pattern, count + 1)
        self.set("left/view/click", 0)


def _sample(picture, across, down):
    """Bilinear, in linear light, and clear outside the picture."""
    linear = np.concatenate([(picture[..., :3] / 255) ** 2.2, picture[..., 3:] / 255], axis=2)
    height, width = picture.shape[:2]
    x, y = np.clip(across * width - 0.5, 0, width - 1.001), np.clip(down * height - 0.5, 0, height - 1.001)
    left, top, right, below = x.astype(int), y.astype(int), (x % 1)[..., None], (y % 1)[..., None]
    rows = [linear[row, left] * (1 - right) + linear[row, left + 1] * right for row in (top, top + 1)]
    inside = (np.abs(across - 0.5) <= 0.5) & (np.abs(down - 0.5) <= 0.5)
    return (rows[0] * (1 - below) + rows[1] * below) * inside[..., None]


def _turned(quaternion, vectors):
    return vectors @ np.array([rotate(quaternion, axis) for axis in np.eye(3)])


def composite(layers, eye=0, size=(960, 720), tangent=0.75, position=(0, 0, 0), orientation=(0, 0, 0, 1)):
    """What a compositor would show one eye of a mock's capture, as RGB bytes. `tangent` is half the view's width."""
    x, y = np.meshgrid(*((np.arange(count) + 0.5 - count / 2) * 2 * tangent / size[0] for count in size))
    rays = _turned(orientation, np.stack([x, -y, -np.ones_like(x)], axis=2))
    start = position + rotate(orientation, (0.064 * (eye - 0.5), 0, 0))
    seen = np.zeros((*x.shape, 3))
    for layer in layers:
        if layer.get("eyes", 0) == 2 - eye:
            continue
        part = layer["views"][eye] if layer["type"] == "projection" else layer
        back = conjugate(part["orientation"])
        local = _turned(back, rays)
        flat = local[..., :2] / np.maximum(-local[..., 2:], 1e-6)
        if layer["type"] == "projection":
            left, right, up, down = np.tan(part["fov"])
            at = (flat - (left, up)) / (right - left, down - up)
        else:
            source = rotate(back, start - part["position"])
            at = (source[:2] + flat * source[2]) / part["size"] * (1, -1) + 0.5
        picture = part["picture"].copy()
        if not layer["flags"]:
            picture[..., 3] = 255
        colour = _sample(picture, at[..., 0], at[..., 1])
        seen = colour[..., :3] + seen * (1 - colour[..., 3:])
    return (np.clip(seen, 0, 1) ** (1 / 2.2) * 255).round().astype(np.uint8)
