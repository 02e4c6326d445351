file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/core/(cli|device/guard/program)/")
set(needs matevo_common PkgConfig::YAML PkgConfig::SQLITE ${CMAKE_DL_LIBS})

add_library(matevo_objects OBJECT ${sources})
mv_strict(matevo_objects)
set_source_files_properties(jobs/sweep/robustness.c PROPERTIES COMPILE_OPTIONS -O3)
target_link_libraries(matevo_objects PRIVATE ${needs})

add_library(matevo SHARED $<TARGET_OBJECTS:matevo_objects>)
target_link_libraries(matevo PRIVATE ${needs})
set_target_properties(matevo PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)

# The same code with its internals in reach, for the tests and the core's own helper programs.
add_library(matevo_internal STATIC $<TARGET_OBJECTS:matevo_objects>)
target_link_libraries(matevo_internal PUBLIC ${needs})

add_subdirectory(device/guard)
add_subdirectory(cli)
