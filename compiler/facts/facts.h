/* Finding a kernel's facts (core/facts/facts.h). */
#ifndef CC_FACTS_H
#define CC_FACTS_H

#include "compiler/kernel.h"
#include "core/facts/facts.h"

/* It changes nothing, and its time is linear in the kernel's size. */
yk_facts *cc_facts_of(const cc_kernel *kernel);

#endif
