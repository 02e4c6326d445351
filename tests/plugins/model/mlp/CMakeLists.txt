foreach(name model trainer)
  mv_add_program(test_mlp_${name} test_${name}.c)
  mv_add_test(plugins/model/mlp/${name} test_mlp_${name})
endforeach()

# test_kernels.py runs it, and builds the same sources for AArch64.
mv_add_program(check_kernel check_kernel.c)
target_link_libraries(check_kernel PRIVATE mlp_arithmetic)
