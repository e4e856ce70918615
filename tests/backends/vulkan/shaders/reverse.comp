#version 450
// Reverses each group's indices through shared memory, and says where the group is.
layout(local_size_x_id = 0) in;
layout(binding = 0) writeonly buffer Results { uvec4 results[]; };
shared uint tile[gl_WorkGroupSize.x * WORDS_PER_ITEM];

void main() {
    const uint own = gl_LocalInvocationID.x;
    tile[own] = gl_GlobalInvocationID.x;
    barrier();
    results[gl_WorkGroupID.x * gl_WorkGroupSize.x + own] = uvec4(
        tile[gl_WorkGroupSize.x - 1 - own], gl_WorkGroupID.x, gl_NumWorkGroups.x, gl_WorkGroupSize.x);
}
