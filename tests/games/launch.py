"""Commands that start each real game unattended, on Vulkan at 640x480, in a still 3D scene with a HUD."""

import shutil
from pathlib import Path

WINDOW = (640, 480)
HERE = Path(__file__).parent


def through_zink(lab):
    lab.env.update(MESA_LOADER_DRIVER_OVERRIDE="zink", LIBGL_ALWAYS_SOFTWARE="1", ALSOFT_DRIVERS="null")


def write_settings(path, **settings):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))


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
    through_zink(lab)
    folder = lab.home / ".openarena/baseoa"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "autoexec.cfg").write_text('set activeAction "wait 20; noclip; setviewpos 500 1000 60 0"\n')
    settings = {"cl_renderer": "opengl1", "r_mode": 3, "r_fullscreen": 0, "s_initsound": 0, "net_enabled": 0,
                "in_nograb": 1, "com_introplayed": 1, "bot_enable": 0, "sv_pure": 0, "con_notifytime": 0}
    return ["openarena", *(str(word) for setting in settings.items() for word in ("+set", *setting)),
            "+devmap", "oa_dm1"]


def supertuxkart_gl(lab):
    """Its deferred OpenGL renderer. Under another name it has no profile, which would choose Vulkan."""
    through_zink(lab)
    lab.env["SUPERTUXKART_DATADIR"] = "/usr/share/games/supertuxkart"
    words = [word.replace("=vulkan", "=gl").replace("scotland", "sandtrack") for word in supertuxkart(lab)]
    effects = [f"--enable-{effect}" for effect in ("dynamic-lights", "ibl", "ssao", "glow", "bloom", "light-shaft")]
    return [shutil.copy("/usr/games/supertuxkart", lab.home / "kart-gl"), *words[1:], *effects, "--shadows=512",
            "--disable-texture-compression"]


def dsda_doom(lab):
    through_zink(lab)
    return ("dsda-doom -vidmode gl -window -width 640 -height 480 -nosound -nomouse -nomonsters -warp 1 1 "
            "-iwad /usr/share/games/doom/freedoom1.wad").split()


def megaglest(lab):
    """It drops its shadows when it is slow, so they are off for it to draw the same on any machine."""
    through_zink(lab)
    write_settings(lab.home / ".megaglest/glestuser.ini", Lang="english", Shadows="Disabled", FactorySound="None",
                   AutoMaxFullScreen="false", Windowed="true", ScreenWidth=640, ScreenHeight=480)
    return ["megaglest", "--load-scenario=storming", "--disable-sound", "--fullscreen=false", "--resolution=640x480"]


def redeclipse(lab):
    """It watches an empty match, from a camera that flies about."""
    through_zink(lab)
    script = ["name p", "showloadoutmenu 0", "maxtexsize 256", "shadowmap 1", "glare 1", "sv_botlimit 0",
              "sv_botbalance 0", "start bath 2 1", "sleep 3000 [cleargui]"]
    return ["redeclipse", f"-h{lab.home}", "-df0", "-dw640", "-dh480", f"-x{'; '.join(script)}"]


def luanti(lab):
    """A world that is empty but for what scenes/island.lua builds."""
    through_zink(lab)
    world = lab.home / "world"
    write_settings(world / "world.mt", gameid="minetest_game", backend="dummy")
    write_settings(world / "worldmods/island/mod.conf", name="island", depends="default")
    shutil.copy(HERE / "scenes/island.lua", world / "worldmods/island/init.lua")
    write_settings(lab.home / "luanti.conf", name="p", mg_name="singlenode", static_spawnpoint="0, 1, 0",
                   screen_w=640, screen_h=480, viewing_range=40, time_speed=0, world_start_time=9000,
                   shadow_map_texture_size=1024, shadow_update_frames=1, enable_sound="false", ipv6_server="false",
                   bind_address="127.0.0.1", enable_dynamic_shadows="true", enable_bloom="true",
                   enable_waving_water="true")
    return ["luanti", "--go", "--world", world, "--config", lab.home / "luanti.conf"]


def qt_quick_3d(lab):
    lab.env.update(QSG_RHI_BACKEND="vulkan", QT_QPA_PLATFORM="xcb")
    return ["/usr/lib/qt6/bin/qml", HERE / "scenes/room.qml"]
