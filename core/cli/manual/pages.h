/* The pages of the manual that are made from the code. Each goes to standard output. */
#ifndef MV_MANUAL_PAGES_H
#define MV_MANUAL_PAGES_H

#include <matevo/runtime.h>

void mv_print_man_page(void);
void mv_print_config_reference(void);
void mv_print_plugin_reference(mv_runtime *runtime);

#endif
