// What the world's stages pass to its fragment shader.
#define SURFACE                                                                                                        \
    Surface                                                                                                            \
    {                                                                                                                  \
        vec3 position;                                                                                                 \
        vec3 normal;                                                                                                   \
        vec2 uv;                                                                                                       \
        vec4 projected;                                                                                                \
    }
