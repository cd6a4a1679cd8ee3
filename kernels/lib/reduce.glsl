// Reductions in a fixed order, so that results repeat. Each group writes one Partial.
#ifndef REDUCE_GLSL
#define REDUCE_GLSL
#include "lib/kernel.glsl"

#ifndef PARTIALS_BINDING
#define PARTIALS_BINDING 0
#endif
layout(binding = PARTIALS_BINDING) restrict buffer PartialBlock {
  Partial partials[];
};

// Visits this thread's share of `extent`, whatever the number of groups.
#define STRIDE(at, extent, axis)                                         \
  for (at.axis = int(gl_GlobalInvocationID.axis); at.axis < extent.axis; \
       at.axis += int(gl_NumWorkGroups.axis * gl_WorkGroupSize.axis))
#define FOR_EACH_STRIDED(at, extent) \
  ivec3 at;                          \
  STRIDE(at, extent, z) STRIDE(at, extent, y) STRIDE(at, extent, x)

shared Partial groupPartials[GROUP_THREADS];

// The group's total. `more` holds maxima if `peaks` is set, and otherwise four more sums.
Partial groupTotal(Partial own, bool peaks) {
  int thread = int(gl_LocalInvocationIndex);
  groupPartials[thread] = own;
  for (int span = GROUP_THREADS / 2; span > 0; span /= 2) {
    barrier();
    if (thread >= span) continue;
    Partial other = groupPartials[thread + span];
    own = Partial(own.sums + other.sums, peaks ? max(own.more, other.more) : own.more + other.more);
    groupPartials[thread] = own;
  }
  barrier();
  return groupPartials[0];
}

// For a single group, after a kernel has written the partials.
Partial sumOfPartials(int count) {
  Partial total = Partial(vec4(0.0), vec4(0.0));
  for (int i = int(gl_LocalInvocationIndex); i < count; i += GROUP_THREADS) {
    total = Partial(total.sums + partials[i].sums, total.more + partials[i].more);
  }
  return groupTotal(total, false);
}

int groupIndex() {
  return int(gl_WorkGroupID.y + gl_NumWorkGroups.y * gl_WorkGroupID.z);
}

void writePartial(Partial own, bool peaks) {
  Partial total = groupTotal(own, peaks);
  if (gl_LocalInvocationIndex == 0u) partials[groupIndex()] = total;
}

// For sums that grow over many dispatches.
void addToPartial(vec4 own) {
  vec4 sums = groupTotal(Partial(own, vec4(0.0)), false).sums;
  if (gl_LocalInvocationIndex == 0u) partials[groupIndex()].sums += sums;
}

#endif
