#version 450

layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) out vec4 shade;

void main()
{
    shade = vec4(0);
    gl_Position = gl_in[0].gl_Position;
    EmitVertex();
}
