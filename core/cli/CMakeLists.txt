# The runner. Each commands/NAME.c defines mv_command_NAME, and the list of them is made here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/core/cli/(main\\.c$|manual/|templates/)")

file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/commands commands/*.c)
list(TRANSFORM commands REPLACE "(.*)\\.c$" "mv_command_\\1")
list(JOIN commands ", " names)
list(JOIN commands ", &" addresses)
file(CONFIGURE OUTPUT commands.c CONTENT [[
#include "core/cli/command.h"
extern const mv_command @names@;
const mv_command *const mv_written_commands[] = {&@addresses@, NULL};
]] @ONLY)

add_library(runner_objects OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/commands.c)
mv_strict(runner_objects)
target_link_libraries(runner_objects PUBLIC matevo matevo_common templates)

add_executable(runner main.c)
mv_strict(runner)
target_link_libraries(runner PRIVATE runner_objects)
set_target_properties(runner PROPERTIES OUTPUT_NAME matevo)
add_dependencies(product runner)

mv_add_folders(*)
