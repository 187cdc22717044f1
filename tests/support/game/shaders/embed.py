"""Writes the table of engine/shaders.h: embed.py OUTPUT.c SHADER.spv..."""
import array
import sys
from pathlib import Path

rows = []
for path in map(Path, sys.argv[2:]):
    words = array.array("I", path.read_bytes())
    rows.append(f'    {{"{path.stem}", (const uint32_t[]){{{",".join(map(str, words))}}}, {4 * len(words)}}},\n')
Path(sys.argv[1]).write_text(
    f'#include "engine/shaders.h"\n\nconst struct shader shaders[] = {{\n{"".join(rows)}    {{0}},\n}};\n')
