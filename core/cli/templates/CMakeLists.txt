# Embeds the templates in the runner, as the table that templates.h declares.
file(GLOB files CONFIGURE_DEPENDS *.c *.mk *.py *.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(entries "")
foreach(file ${files})
  get_filename_component(name ${file} NAME)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped ${hex})
  string(APPEND entries "{\"${name}\", \"${escaped}\"},\n")
endforeach()
file(CONFIGURE OUTPUT templates.c CONTENT [[
#include "core/cli/templates/templates.h"
const mv_template mv_templates[] = {
@entries@{0}};
]] @ONLY)
add_library(templates STATIC ${CMAKE_CURRENT_BINARY_DIR}/templates.c)
