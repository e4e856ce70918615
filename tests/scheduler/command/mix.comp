#version 450
// mix.cl, for Vulkan.
layout(binding = 3) readonly buffer From { uint from[]; };
layout(binding = 4) buffer To { uint to[]; };
layout(push_constant) uniform Values { uint salt, keep, halo; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    const uint old = keep != 0 ? to[i] * 3 : 0;
    to[i] = old + salt + from[i - halo] + 5 * from[i + halo];
}
