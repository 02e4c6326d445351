/* How much memory there is, so that work that cannot fit is refused before it starts. */
#ifndef MV_COMMON_SYSTEM_MEMORY_H
#define MV_COMMON_SYSTEM_MEMORY_H

#include <stdint.h>

/* The machine's bytes, or those that its control group allows. */
uint64_t mv_memory_of_machine(void);
/* The bytes that `ulimit -v` and `ulimit -d` still leave this process. */
uint64_t mv_memory_of_process(void);

#endif
