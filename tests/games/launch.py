"""Commands that start each real game unattended, on Vulkan at 640x480, in a still 3D scene with a HUD."""

WINDOW = (640, 480)


def supertuxkart(lab, race=True, video=""):
    """`video` is more attributes for its settings. With a player and no questions, it opens on its main menu."""
    folder = lab.home / ".config/supertuxkart/config-0.10"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.xml").write_text(
        '<?xml version="1.0"?><stkconfig version="8"><enable_internet value="2"/>'
        f'<Video old_driver_popup="false" {video}/><kart value="tux"/><last_track value="scotland"/></stkconfig>')
    (folder / "players.xml").write_text(
        '<?xml version="1.0"?><players version="1"><current player="p"/><player name="p" guest="false" '
        'use-frequency="1" unique-id="1"><story-mode first-time="false"/><achievements/></player></players>')
    words = ("supertuxkart --render-driver=vulkan --windowed --screensize=640x480 --no-sound --seed=1 --xmas=2 "
             "--disable-particles --disable-animated-characters")
    return (words + " -R --track=scotland --kart=tux --numkarts=1 --laps=3" * race).split()


def warzone(lab, mission=True, settings=""):
    """Debian's launcher wants a GPU, so this is the program itself."""
    (lab.home / "config").write_text(f"[General]\nvsync=0\n{settings}")
    return ["warzone2100.real", f"--configdir={lab.home}", "--gfxbackend=vulkan", "--window", "--resolution=640x480",
            "--nosound", *["--game=TUTORIAL3"] * mission]


def openarena(lab):
    """An OpenGL game, through Zink."""
    lab.env.update(MESA_LOADER_DRIVER_OVERRIDE="zink", LIBGL_ALWAYS_SOFTWARE="1")
    folder = lab.home / ".openarena/baseoa"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "autoexec.cfg").write_text('set activeAction "wait 20; noclip; setviewpos 500 1000 60 0"\n')
    settings = {"cl_renderer": "opengl1", "r_mode": 3, "r_fullscreen": 0, "s_initsound": 0, "net_enabled": 0,
                "in_nograb": 1, "com_introplayed": 1, "bot_enable": 0, "sv_pure": 0, "con_notifytime": 0}
    return ["openarena", *(str(word) for setting in settings.items() for word in ("+set", *setting)),
            "+devmap", "oa_dm1"]
