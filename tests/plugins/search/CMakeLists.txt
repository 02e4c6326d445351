add_library(search_driver STATIC driver.c)
target_link_libraries(search_driver PUBLIC test_support)

foreach(name criteria statistics genetic optimizers cmaes adam atlas)
  mv_add_program(test_search_${name} test_${name}.c)
  target_link_libraries(test_search_${name} PRIVATE search_driver)
  mv_add_test(plugins/search/${name} test_search_${name})
endforeach()

set(atlas ${PROJECT_SOURCE_DIR}/plugins/optimizer/atlas)
mv_add_program(test_search_atlas_parts test_atlas_parts.c ${atlas}/outputs.c ${atlas}/samples.c
               ${atlas}/local_model.c ${atlas}/planner.c)
mv_add_test(plugins/search/atlas_parts test_search_atlas_parts)

mv_add_program(bench_cmaes bench_cmaes.c)
target_link_libraries(bench_cmaes PRIVATE search_driver)
