file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
mv_add_plugin(model mlp SOURCES ${sources})

# Training loads OpenBLAS when it starts, so only the headers are needed here.
target_include_directories(model_mlp SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIRS})
target_link_libraries(model_mlp PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(train/adam.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno")
