add_library(hopping_fixture STATIC fixture.c reference.c)
target_link_libraries(hopping_fixture PUBLIC hopping_physics test_support)

foreach(name chip solver model)
  mv_add_program(test_hopping_${name} test_${name}.c)
  target_link_libraries(test_hopping_${name} PRIVATE hopping_fixture)
  mv_add_test(plugins/model/hopping/${name} test_hopping_${name})
endforeach()

mv_add_program(bench_hopping bench_hopping.c)
target_link_libraries(bench_hopping PRIVATE hopping_fixture)
