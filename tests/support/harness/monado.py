"""Monado, a real OpenXR runtime, with a headset that the test moves through its remote driver."""

import json
import socket
import struct
import subprocess

from .game import orientation

MANIFEST = "/usr/share/openxr/1/openxr_monado.json"

# The remote driver greets with two states and then takes new ones (struct r_remote_data of Monado 25).
STATE_BYTES = 376
HEAD_OFFSET = 104
HAND_OFFSETS = (136, 256)
EYE_HEIGHT_M = 1.6


class Monado:
    def __init__(self, lab, scale_percent):
        self.lab = lab
        self.scale_percent = scale_percent
        lab.env["XR_RUNTIME_JSON"] = MANIFEST
        self.start()

    def start(self):
        """Also starts it again after stop()."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        config = self.lab.home / ".config/monado/config_v0.json"
        config.parent.mkdir(parents=True, exist_ok=True)
        remote = {"version": 0, "port": self.port, "view_count": 2}
        config.write_text(json.dumps({"active": "remote", "remote": remote}))
        ipc = self.lab.runtime_dir / "monado_comp_ipc"
        ipc.unlink(missing_ok=True)
        # With the right to raise its priority, its compositor starves a software GPU.
        unprivileged = ["setpriv", "--bounding-set", "-sys_nice"]
        if subprocess.run([*unprivileged, "true"], stderr=subprocess.DEVNULL).returncode:
            unprivileged = []
        self.state = None
        self.service = self.lab.start([*unprivileged, "monado-service"], layer=False, env={
            "XRT_NO_STDIN": 1, "XRT_COMPOSITOR_FORCE_XCB": 1, "XRT_COMPOSITOR_SCALE_PERCENTAGE": self.scale_percent})
        self.service.wait_for(ipc.exists, "Monado's socket")

    def stop(self):
        self.service.kill()

    def _connect(self):
        try:
            return socket.create_connection(("127.0.0.1", self.port))
        except ConnectionRefusedError:
            return None

    def send(self, offset, data):
        """Changes part of the state. Each controller's part starts at one of HAND_OFFSETS."""
        if self.state is None:
            self.hub = self.service.wait_for(self._connect, "Monado's remote driver")
            with self.hub.makefile("rb") as stream:
                self.state = bytearray(stream.read(2 * STATE_BYTES)[STATE_BYTES:])
        self.state[offset:offset + len(data)] = data
        self.hub.sendall(self.state)

    def head(self, yaw_degrees=0.0, x=0.0, y=0.0, z=0.0):
        """Turns the head (left is positive) and moves it, in metres, from where it starts."""
        self.move_head(yaw_degrees, 0, 0, x, y, z)

    def move_head(self, yaw, pitch, roll, x, y, z):
        """As the mock's."""
        self.send(HEAD_OFFSET, struct.pack("7f", *orientation(yaw, pitch, roll), x, EYE_HEIGHT_M + y, z))
