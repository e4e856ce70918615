#version 450
layout(binding = 0) writeonly buffer A { double a[]; };
layout(binding = 1) readonly buffer B { double b[]; };
layout(binding = 2) readonly buffer C { double c[]; };
layout(push_constant) uniform Values { double scale; };

void main() {
    const uint i = gl_GlobalInvocationID.x;
    a[i] = b[i] + scale * c[i];
}
