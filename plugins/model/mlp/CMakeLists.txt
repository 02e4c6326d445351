file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
mv_add_plugin(model mlp SOURCES ${sources})
set_source_files_properties(train/adam.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno")
