mv_add_program(test_core_array_geometry test_geometry.c)
mv_add_test(core/array/geometry test_core_array_geometry)

# Started by test_array.py, alone and under mpirun.
mv_add_program(array_checks checks.c model.c properties.c limits.c)

add_executable(stencil ${PROJECT_SOURCE_DIR}/examples/stencil/stencil.c)
mv_strict(stencil)
target_link_libraries(stencil PRIVATE matevo)

find_package(MPI 3 QUIET COMPONENTS C)
if(MPI_C_FOUND)
  mv_add_program(bench_halo halo_timing.c)
  target_link_libraries(bench_halo PRIVATE MPI::MPI_C)
endif()
