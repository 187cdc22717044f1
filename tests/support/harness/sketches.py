"""Random valid GLSL, rich in what the layer rewrites, for tests/support/scripted_app/sketch.c."""

import random

import numpy as np

HEADER = """#version 450
layout(binding = 0) uniform U { mat4 projection, view, model[2], whole, inverse; vec4 rows[4], k[4]; vec2 size; } u;
"""
TEXTURES = "layout(binding = 1) uniform sampler2D scene;\nlayout(binding = 2) uniform sampler2D depth;\n" \
           "layout(binding = 3) uniform sampler2D small;\n"
VARYINGS = "layout(location = 0) {0} vec4 shade;\nlayout(location = 1) {0} vec4 clip;\n" \
           "layout(location = 2) {0} vec3 ray;\n"
# A strip that winds across the view at several depths.
CORNER = """vec4 corner() {
    float i = gl_VertexIndex / 2, side = gl_VertexIndex % 2 * 2 - 1;
    return vec4(i * 0.8 - 4.4, side * 2.2 + sin(i), -3 - cos(i * 1.7 + gl_InstanceIndex), 1);
}
"""
SCENE = (HEADER + VARYINGS.format("out") + CORNER + "void main() { gl_Position = clip = u.whole * corner();"
         "shade = sin(corner() * 3) * 0.5 + 0.5; ray = vec3(0); }",
         HEADER + VARYINGS.format("in") + "layout(location = 0) out vec4 colour;\nvoid main() { colour = shade; }")

# A word in braces is replaced by one of its choices. The first choice of each ends the recursion.
VERTEX = {
    "point": ["corner()", "vec4(corner().xyz, 1)", "u.model[gl_InstanceIndex] * corner()", "({point}) + u.k[0] * 0.1",
              "(u.model[0] * 0.7 + u.model[1] * 0.3) * ({point})"],
    "clip": ["u.whole * p", "u.projection * u.view * p", "u.projection * (u.view * p)", "p * transpose(u.whole)",
             "project(u.whole, p)", "vec4(dot(u.rows[0], p), dot(u.rows[1], p), dot(u.rows[2], p), dot(u.rows[3], p))",
             "u.whole[0] * p.x + u.whole[1] * p.y + u.whole[2] * p.z + u.whole[3]", "vec4(p.xy * 0.25, 0.5, 1)",
             "u.projection * vec4(mat3(u.view) * p.xyz, 1)", "u.k[1].x > 0 ? ({clip}) : ({clip})"],
    "tail": ["", "gl_Position.y = -gl_Position.y; {tail}",
             "gl_Position.z = (gl_Position.z + gl_Position.w) / 2; {tail}",
             "gl_Position.xy += u.k[2].xy * 0.1 * gl_Position.w; {tail}", "gl_Position.z = gl_Position.w * 0.9999;",
             "if (p.x > 1) return; {tail}", "for (int i = 0; i < 2; i++) gl_Position.x *= 1.05; {tail}",
             "clip = gl_Position; {tail}", "gl_Position /= gl_Position.w;",
             "switch (gl_InstanceIndex) {{ case 0: gl_Position.x += 0.2; break; default: return; }} {tail}"],
    "ray": ["p.xyz", "(u.inverse * vec4(clip.xy / clip.w, 1, 1)).xyz", "mat3(u.view) * p.xyz"],
    "shade": ["abs(sin(p))", "textureLod(small, p.xy * 0.1 + 0.5, 0)", "textureLod(scene, p.xy * 0.1 + 0.5, 0)"],
    "main": ["vec4 project(mat4 m, vec4 v) {{ return m * v; }}\n"
             "void main() {{ vec4 p = {point}; clip = {clip}; shade = {shade};"
             "ray = {ray}; gl_Position = clip; {tail} }}"],
}
FRAGMENT = {
    "image": ["scene", "depth", "small"],
    "uv": ["gl_FragCoord.xy / u.size", "gl_FragCoord.xy / textureSize(scene, 0)", "(clip.xy / clip.w * 0.5 + 0.5)",
           "({uv} + ({value}).xy * 0.02)", "shade.xy", "to_screen({place})"],
    "place": ["unproject({uv})", "normalize(ray) * 3", "ray * texture(depth, {uv}).x",
              "(u.inverse * vec4({uv} * 2 - 1, 1, 1)).xyz"],
    "value": ["shade", "texture({image}, {uv})", "textureLod({image}, {uv}, 0)", "blur({image}, {uv})",
              "texelFetch(scene, ivec2(gl_FragCoord.xy), 0)", "texelFetch(depth, ivec2(gl_FragCoord.xy) / 2, 0)",
              "textureOffset({image}, {uv}, ivec2(2, -1))", "textureProj({image}, vec3({uv} * clip.w, clip.w))",
              "textureGrad({image}, {uv}, vec2(0), vec2(0))", "textureGather(small, shade.xy)",
              "vec4(sin({place}) * 0.5 + 0.5, 1)", "vec4({uv}, gl_FragCoord.zw)", "mix({value}, {value}, 0.4)",
              "(u.k[1].y > 0 ? {value} : {value})", "vec4(textureSize({image}, 0) / 200.0, 0, 1)",
              "vec4(abs(dFdx(shade.xy)) * 9, fwidth(shade.z), 1)"],
    "step": ["", "c = c * 0.5 + {value} * 0.5; {step}", "if (shade.x > 0.9) discard;", "c = c.gbra; {step}",
             "for (int i = 0; i < 3; i++) c += textureLod({image}, {uv} + i * 0.01, 0) * 0.1; {step}",
             "gl_FragDepth = gl_FragCoord.z * 0.5; {step}", "if (shade.y > 0.5) {{ colour = c * 0.5; return; }}"],
    "main": ["layout(location = 0) out vec4 colour;\n"
             "vec3 unproject(vec2 at) {{ vec4 p = u.inverse * vec4(at * 2 - 1, texture(depth, at).x * 0.99, 1);"
             " return p.xyz / p.w; }}\n"
             "vec2 to_screen(vec3 p) {{ vec4 c = u.whole * vec4(p, 1); return c.xy / max(c.w, 0.5) * 0.5 + 0.5; }}\n"
             "vec4 blur(sampler2D image, vec2 at) {{ return (texture(image, at) + texture(image, at + 0.02)) / 2; }}\n"
             "void main() {{ vec4 c = {value} * 0.8 + 0.2; {step} colour = c; }}"],
}


def _expand(grammar, word, chooser, depth=0):
    class Words:
        def __getitem__(self, inner):
            return _expand(grammar, inner, chooser, depth + 1)

    return (chooser.choice(grammar[word]) if depth < 6 else grammar[word][0]).format_map(Words())


def shader_pair(seed):
    """The text of a vertex shader and a fragment shader."""
    chooser = random.Random(seed)
    return (HEADER + TEXTURES + VARYINGS.format("out") + CORNER + _expand(VERTEX, "main", chooser),
            HEADER + TEXTURES + VARYINGS.format("in") + _expand(FRAGMENT, "main", chooser))


def uniforms(width, height):
    """The bytes of the block: a camera that sees 90 degrees from top to bottom, turned a little."""
    def turn(angle, *move):
        sin, cos = np.sin(angle), np.cos(angle)
        return np.array([[cos, 0, sin, move[0]], [0, 1, 0, move[1]], [-sin, 0, cos, move[2]], [0, 0, 0, 1]])

    projection = np.array([[height / width, 0, 0, 0], [0, -1, 0, 0], [0, 0, -1.01, -0.101], [0, 0, -1, 0]])
    view = turn(0.1, 0.2, 0.1, -0.3)
    whole = projection @ view
    matrices = projection, view, turn(0.05, 0, 0.3, 0), turn(-0.1, 0.4, 0, -1), whole, np.linalg.inv(whole)
    constants = [[1, -2, 0.5, 0], [1, -1, 0, 0], [0.3, 0.7, 0, 0], [0, 0, 0, 0], [width, height, 0, 0]]
    return np.concatenate([*(matrix.T for matrix in matrices), whole, constants]).astype("<f4").tobytes()
