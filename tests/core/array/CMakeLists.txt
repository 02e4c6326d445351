mv_add_program(test_core_array_geometry test_geometry.c)
mv_add_test(core/array/geometry test_core_array_geometry)

# Started by test_array.py, alone and under mpirun.
mv_add_program(array_checks checks.c model.c properties.c limits.c)

add_executable(stencil ${PROJECT_SOURCE_DIR}/examples/stencil/stencil.c)
mv_strict(stencil)
target_link_libraries(stencil PRIVATE matevo)
