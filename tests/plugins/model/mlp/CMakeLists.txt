foreach(name model trainer)
  mv_add_program(test_mlp_${name} test_${name}.c)
  mv_add_test(plugins/model/mlp/${name} test_mlp_${name})
endforeach()

# test_kernels.py runs it, and builds the same sources for AArch64.
set(mlp ${PROJECT_SOURCE_DIR}/plugins/model/mlp)
file(GLOB kernels CONFIGURE_DEPENDS ${mlp}/kernel*.c)
mv_add_program(check_kernel check_kernel.c ${kernels} ${mlp}/network.c ${mlp}/forward.c
               ${mlp}/gradient.c ${mlp}/train/passes.c ${mlp}/train/shape.c ${mlp}/train/transpose.c)
