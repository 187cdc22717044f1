// One way of computing Position for each macro. test_analysis.c fills the buffers.
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(buffer_reference) readonly buffer Address { mat4 matrix; };
layout(set = 0, binding = 0) uniform Camera {
    mat4 projection, view, model, view_projection, all;
    layout(row_major) mat4 all_by_rows;
    vec4 lens; // x scale, y scale, depth slope, depth offset
    Address address;
    uvec2 address_bits;
    uint one, zero;
    uint mode;
    int bits; // 0xabcdef12
};
layout(set = 1, binding = 2) readonly buffer Words { uint words[]; } buffers[2];
layout(set = 0, binding = 1) readonly buffer Instances { mat4 instances[]; };
struct Scene {
    mat4 matrix;
    vec4 kernel[160];
};
layout(set = 0, binding = 2) uniform Scenes { Scene scene; };
layout(push_constant) uniform Push { layout(offset = 64) mat4 pushed; };
layout(constant_id = 7) const bool flat_by_default = true;

layout(location = 0) in vec3 point;
layout(location = 1) in vec4 wide_point;
layout(location = 2) in ivec4 bones;
layout(location = 3) in mat4 own_model;
layout(location = 0) out vec4 copy;

#ifdef CLIPPED
out float gl_ClipDistance[4];
#endif

struct Outputs {
    vec4 coordinates[4];
    vec4 position;
};

vec4 registers[3];

void transform(mat4 matrix, inout vec4 vector)
{
    vector = matrix * vector;
}

vec4 project(Scene copied, vec4 vector)
{
    return copied.matrix * vector;
}

float word(int column, int row)
{
    return uintBitsToFloat(buffers[1].words[column * 4 + row]);
}

float legacy_multiply(float a, float b)
{
    return (b == 0.0 ? 0.0 : a) * (a == 0.0 ? 0.0 : b);
}

void main()
{
    vec4 p = vec4(point, 1.0);
#if defined(SEPARATE)
    gl_Position = projection * view * model * p;
#elif defined(LEFT)
    gl_Position = p * transpose(all);
#elif defined(ROW_MAJOR)
    gl_Position = all_by_rows * wide_point;
#elif defined(PUSHED)
    gl_Position = pushed * p;
#elif defined(ADDRESS)
    gl_Position = address.matrix * p;
#elif defined(ADDRESS_BITS)
    gl_Position = Address(address_bits).matrix * p;
#elif defined(INSTANCED)
    gl_Position = view_projection * instances[gl_InstanceIndex + one] * p;
#elif defined(OWN_MODEL)
    mat4 product = projection * view * own_model;
    gl_Position = product * p;
#elif defined(SKINNED)
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 4; i++)
        sum += wide_point[i] * (instances[bones[i]] * p);
    gl_Position = view_projection * sum;
#elif defined(CALLS)
    transform(model, p);
    transform(view_projection, p);
    gl_Position = p;
#elif defined(COPIED)
    gl_Position = project(scene, p);
#elif defined(CLAMPED)
    gl_Position = all * p;
    gl_Position.z = min(gl_Position.z, gl_Position.w * 0.999);
#elif defined(WORDS)
#define ROW(r) fma(word(3, r), wide_point.w, fma(word(2, r), wide_point.z, word(1, r) * wide_point.y + word(0, r) * wide_point.x))
    gl_Position = vec4(ROW(0), ROW(1), ROW(2), ROW(3));
#elif defined(REGISTERS)
    registers[0] = p;
    mat4 rows = transpose(all);
    registers[1].w = dot(registers[0], rows[3]);
    registers[1].x = dot(registers[0], rows[0]);
    registers[1].z = dot(rows[2], registers[0]);
    registers[1].y = dot(registers[0], rows[1]);
    gl_Position = registers[1];
#elif defined(LEGACY)
#define ROW(r) legacy_multiply(all[0][r], p.x) + legacy_multiply(p.y, all[1][r]) + legacy_multiply(all[2][r], p.z) + all[3][r]
    gl_Position = vec4(ROW(0), ROW(1), ROW(2), ROW(3));
#elif defined(REMAPPED)
    gl_Position = all * p;
    copy = gl_Position;
    gl_Position.y = -gl_Position.y;
    gl_Position.z = (gl_Position.z + gl_Position.w) / 2.0;
    gl_Position.xy += lens.xy * gl_Position.w;
#elif defined(MIRRORED)
    // An emulator does so for a console's viewport, whose sides may be negative.
    gl_Position = all * p;
    gl_Position.xy *= sign(lens.xy);
    gl_Position.z = (gl_Position.z + gl_Position.w) / 2.0;
    gl_Position.xy += lens.xy * gl_Position.w;
#elif defined(LENS)
    p = view * p;
    gl_Position = vec4(p.xy * lens.xy, -p.z * lens.z + lens.w, -p.z);
#elif defined(BRANCHES)
    if (zero != 0u)
        gl_Position = model * p;
    else
        gl_Position = all * p;
#elif defined(CLIPPED)
    gl_Position = all * p;
    for (uint i = 0u; i < 4u; i++)
        gl_ClipDistance[i] = i < one ? dot(p, model[i]) : 0.0;
    gl_ClipDistance[bones.x] = 1.0;
#elif defined(IN_STRUCT)
    Outputs outputs;
    outputs.position = all * p;
    for (int i = 0; i < bones.x; i++)
        outputs.coordinates[i][bones.y] = wide_point[i];
    copy = outputs.coordinates[bones.z];
    gl_Position = outputs.position;
#elif defined(PACKED)
    int eight = int(one) * 8;
    bool unpacked = bitfieldExtract(uint(bits), eight, 8) == 0xefu && bitfieldExtract(bits, eight, 8) == -17 &&
                    bitfieldExtract(bits, 0, eight * 4) == bits && bitfieldExtract(bits, 4, int(zero)) == 0 &&
                    (eight + 1) % 4 == 1 && uint(bits) % 256u <= 0x12u && (~bits ^ bits) == -int(one);
    gl_Position = unpacked ? all * p : model * p;
#elif defined(MODES)
    if (bitfieldExtract(mode, 0, 1) != 0u)
        p = mix(p, wide_point, lens.x);
    if (bitfieldExtract(mode, 2, 1) != 0u) {
        gl_Position = vec4(p.xyz, 1.0) / wide_point.w;
    } else if (bitfieldExtract(mode, 1, 1) != 0u) {
        vec4 sum = vec4(0.0);
        for (uint i = 0u; i <= one; i++)
            sum += wide_point[i] * (instances[bones[i]] * p);
        gl_Position = projection * sum;
    } else {
        gl_Position = all * p;
    }
#elif defined(CULLED)
    gl_Position = vec4(0.0);
    if (bones.x < 0)
        return;
    gl_Position = all * p;
    if (bones.y < 0)
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
#elif defined(SPECIALISED)
    gl_Position = flat_by_default ? p : all * p;
#elif defined(BILLBOARD)
    gl_Position = all * p;
    gl_Position.xy += wide_point.xy * wide_point.z;
    gl_PointSize = 4.0;
#elif defined(LOGARITHMIC)
    gl_Position = all * p;
    gl_Position.z = log2(gl_Position.w) * lens.z * gl_Position.w;
#elif defined(SKY)
    gl_Position = (all * p).xyww;
#elif defined(DIRECTION)
    gl_Position = projection * view * vec4(point, 0.0);
#elif defined(SPRITE)
    gl_Position = projection * view * model * vec4(point.xy, 0.0, 1.0);
#elif defined(SPRITE_FLOOR)
    gl_Position = all_by_rows * vec4(point.x, 0.0, point.y, 1.0);
#elif defined(SPRITE_WALL)
    gl_Position = pushed * vec4(0.0, point.xy, 1.0);
#elif defined(SPRITE_WORDS)
    // As a translator leaves it: the third column is never loaded.
#define ROW(r) word(1, r) * point.y + word(0, r) * point.x + word(3, r)
    gl_Position = vec4(ROW(0), ROW(1), ROW(2), ROW(3));
#elif defined(SPRITE_INDEXED)
    gl_Position = all[zero] * point.x + all[zero + 1u] * point.y + all[zero + 3u];
#elif defined(SPRITE_SIZED)
    gl_Position = projection * vec4(point.xy * lens.xy, lens.w, 1.0);
#elif defined(SPRITE_HOMOGRAPHY)
    // The third column is a 2D game's translation.
    gl_Position = (all * vec4(point.xy, 1.0, 0.0)).xyzz;
#elif defined(FLAT)
    gl_Position = vec4((all * p).xy, 0.0, 1.0);
#elif defined(FAR)
    gl_Position = vec4(point.xy, 1.0, 1.0);
#elif defined(BLENDED)
    gl_Position = own_model * p;
#elif defined(PRETRANSFORMED)
    p = wide_point * lens + model[0];
    gl_Position = vec4(p.xyz, 1.0) * (p.w == 0.0 ? 1.0 : 1.0 / p.w);
#elif defined(UNKNOWN)
    gl_Position = wide_point;
#endif
}
