// A strip of triangles from the outline of what a lens shows to far outside the image.
#version 450
#extension GL_EXT_multiview : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

const int SIDES = 32; // LENS_SIDES

// struct eye_lenses
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Lenses {
    vec2 mask_scale;
    vec2 padding;
    vec2 corners[2 * SIDES];
};
layout(constant_id = 0) const uint address_low = 0;
layout(constant_id = 1) const uint address_high = 0;

#ifdef FILL
layout(location = 0) out vec2 edge;
#endif

void main()
{
    Lenses hidden_area_mesh = Lenses(uvec2(address_low, address_high));
    int index = gl_VertexIndex / 2 % SIDES;
    vec2 corner = hidden_area_mesh.corners[gl_ViewIndex * SIDES + index];
    float angle = radians(360.0) * (index + 0.5) / SIDES;
    vec2 position = corner + (gl_VertexIndex % 2) * 4.0 * vec2(cos(angle), -sin(angle));
#ifdef FILL
    edge = corner;
#else
    position *= hidden_area_mesh.mask_scale;
#endif
    gl_Position = vec4(position, 0, 1);
}
