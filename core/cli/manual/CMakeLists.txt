# The man page is made by every build. The reference pages are kept in docs/, and the target
# `reference` rewrites them.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(manual ${sources})
mv_strict(manual)
target_link_libraries(manual PRIVATE runner_objects)
set_target_properties(manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)

set(page ${PROJECT_BINARY_DIR}/matevo.1)
add_custom_command(OUTPUT ${page} COMMAND manual matevo.1 > ${page} DEPENDS manual VERBATIM)
add_custom_target(man_page ALL DEPENDS ${page})
add_dependencies(product man_page)

add_custom_target(reference
  COMMAND manual config-reference.md > config-reference.md
  COMMAND manual plugin-reference.md > plugin-reference.md
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/docs VERBATIM)
add_dependencies(reference product)
