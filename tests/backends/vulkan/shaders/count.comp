#version 450
// Counts the visits to each index of a range of up to three dimensions.
#ifdef LAYOUT
layout(LAYOUT) in;
#endif
layout(binding = 0) buffer Visits { uint visits[]; };
layout(push_constant) uniform Values { uint width, height; };

void main() {
    const uvec3 i = gl_GlobalInvocationID;
    atomicAdd(visits[i.x + width * (i.y + height * i.z)], 1u);
}
