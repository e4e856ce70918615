#version 450
// Bindings are arguments 0 and 2, so the push constants are 1 and 3.
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 2) buffer Y { uint y[]; };
layout(push_constant) uniform Values { uint factor; int addend; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    y[i] += factor * x[i] + uint(addend);
}
