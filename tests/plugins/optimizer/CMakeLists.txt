add_library(optimizer_driver STATIC driver.c)
target_link_libraries(optimizer_driver PUBLIC test_support)

foreach(name genetic optimizers cmaes adam atlas)
  mv_add_program(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE optimizer_driver)
  mv_add_test(plugins/optimizer/${name} test_${name})
endforeach()

set(atlas ${PROJECT_SOURCE_DIR}/plugins/optimizer/atlas)
mv_add_program(test_atlas_parts test_atlas_parts.c ${atlas}/outputs.c ${atlas}/samples.c
               ${atlas}/local_model.c ${atlas}/planner.c)
mv_add_test(plugins/optimizer/atlas_parts test_atlas_parts)

foreach(name cmaes planning)
  mv_add_program(bench_${name} bench_${name}.c)
  target_link_libraries(bench_${name} PRIVATE optimizer_driver)
endforeach()
