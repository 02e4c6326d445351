# The functions that the folders' build files are made of.

# Marks a target as product source, which must compile without warnings.
function(mv_strict target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
                         -Wmissing-prototypes $<$<BOOL:${MATEVO_WERROR}>:-Werror>)
endfunction()

# mv_add_plugin(KIND NAME [SOURCES ...] [LIBRARIES ...]) makes the target KIND_NAME. The sources
# default to every C file in plugins/KIND/NAME.
function(mv_add_plugin kind name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  if(NOT arg_SOURCES)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/${kind}/${name}/*.c)
  endif()
  add_library(${kind}_${name} MODULE ${arg_SOURCES})
  mv_strict(${kind}_${name})
  target_link_libraries(${kind}_${name} PRIVATE matevo_common ${arg_LIBRARIES})
  set_target_properties(${kind}_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MATEVO_PLUGIN_DIR}/${kind})
  install(TARGETS ${kind}_${name} DESTINATION ${MATEVO_PLUGIN_DIR}/${kind})
  add_dependencies(product ${kind}_${name})
endfunction()

# Adds each folder that `pattern` matches and that has a build file of its own.
function(mv_add_folders pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern}/CMakeLists.txt)
  foreach(file ${files})
    get_filename_component(folder ${file} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# All that a user needs, without the tests.
add_custom_target(product)
