# The guard's process. It lies beside the library, so that it finds the plugins in the same way.
add_executable(matevo_guard program/main.c)
mv_strict(matevo_guard)
target_link_libraries(matevo_guard PRIVATE matevo_internal)
set_target_properties(matevo_guard PROPERTIES OUTPUT_NAME matevo-guard
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS matevo_guard DESTINATION lib)
add_dependencies(product matevo_guard)
