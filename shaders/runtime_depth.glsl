// From 1 / metres to the value that the runtime is given.
float runtime_depth(float inverse_depth)
{
    const float NEAREST_M = 0.03125; // as in layer/compositor/depth.c
    return clamp(inverse_depth * NEAREST_M, 0, 1);
}
