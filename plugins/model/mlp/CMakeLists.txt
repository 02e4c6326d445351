# The arithmetic needs only the C library, and a test links it too.
file(GLOB kernels CONFIGURE_DEPENDS kernel*.c)
add_library(mlp_arithmetic STATIC ${kernels} network.c forward.c gradient.c train/passes.c
            train/shape.c train/transpose.c)
mv_strict(mlp_arithmetic)
target_link_libraries(mlp_arithmetic PUBLIC matevo_common)

mv_add_plugin(model mlp SOURCES mlp.c train/adam.c train/parameters.c train/trainer.c
              LIBRARIES mlp_arithmetic)
set_source_files_properties(train/adam.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno")

# Checks on a tile's sums would keep them out of registers, and training would take three times as long.
# Every access to the heap is still checked.
if(MATEVO_SANITIZE)
  set_property(SOURCE ${kernels} train/adam.c APPEND PROPERTY COMPILE_OPTIONS -O2
               -fno-sanitize=pointer-overflow,null,object-size,alignment,bounds
               -fno-sanitize-address-use-after-scope)
endif()
