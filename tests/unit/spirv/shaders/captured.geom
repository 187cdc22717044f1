// Position is both captured and rasterised, at two places.
#version 450

layout(points) in;
layout(points, max_vertices = 2) out;
layout(set = 0, binding = 0) uniform Camera { mat4 projection; };
layout(xfb_buffer = 0, xfb_stride = 16) out gl_PerVertex {
    layout(xfb_offset = 0) vec4 gl_Position;
    float gl_PointSize;
};
layout(location = 0) out mat3 frame;

void main()
{
    frame = mat3(projection);
    gl_Position = projection * gl_in[0].gl_Position;
    gl_PointSize = 2.0;
    gl_Layer = gl_PrimitiveIDIn;
    EmitVertex();
    gl_Position.x += 1.0;
    EmitVertex();
}
