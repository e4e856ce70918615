#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// Every kind of value, and buffers by reference.
layout(buffer_reference, buffer_reference_align = 4) readonly buffer Source { float from[]; };
layout(buffer_reference, buffer_reference_align = 8) buffer Results { double to[]; };
struct Pair { double wide; int narrow; };
layout(push_constant) uniform Arguments {
    Results results;
    Source source;
    vec3 vector;
    float single;
    uint64_t big;
    Pair pair;
};

void main() {
    results.to[0] = source.from[0];
    results.to[1] = vector.x + 10 * vector.y + 100 * vector.z;
    results.to[2] = single;
    results.to[3] = double(big >> 32);
    results.to[4] = pair.wide + pair.narrow;
}
