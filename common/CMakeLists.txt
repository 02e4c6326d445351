# Code that the core and the shipped plugins share. It is a static archive, so each of them takes
# only the objects and libraries that it uses.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(matevo_common STATIC ${sources})
mv_strict(matevo_common)
target_link_libraries(matevo_common PUBLIC PkgConfig::GLIB PkgConfig::GIO PkgConfig::JANSSON
                      PkgConfig::ZIP ${CSV_LIBRARY} Threads::Threads m)
set_source_files_properties(numeric/matrix.c PROPERTIES COMPILE_OPTIONS
                            "-O3;-ffp-contract=fast;-fno-math-errno")
# Lets the compiler vectorise the loops over samples.
set_source_files_properties(numeric/gaussian_process.c numeric/cholesky.c PROPERTIES COMPILE_OPTIONS
                            "$<$<CONFIG:Release>:-O3>;-fno-math-errno")
