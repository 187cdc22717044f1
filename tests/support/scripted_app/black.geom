#version 450

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) out vec4 shade;

void main()
{
    for (int i = 0; i < 3; i++) {
        shade = vec4(0, 0, 0, 1);
        gl_Position = gl_in[i].gl_Position;
        EmitVertex();
    }
}
