# The physics is a library of its own, so that the tests can see every current and occupation.
add_library(hopping_physics STATIC chip.c kernels.c)
mv_strict(hopping_physics)
target_link_libraries(hopping_physics PUBLIC matevo_common)

# Compiles the one solver for an instruction set whose registers hold `lanes` doubles.
function(add_hopping_kernel name lanes)
  add_library(hopping_${name} OBJECT solver.c)
  mv_strict(hopping_${name})
  target_compile_definitions(hopping_${name} PRIVATE LANES=${lanes} SOLVER=hopping_solve_${name})
  target_compile_options(hopping_${name} PRIVATE ${ARGN})
  target_sources(hopping_physics PRIVATE $<TARGET_OBJECTS:hopping_${name}>)
endfunction()

add_hopping_kernel(portable 2)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_hopping_kernel(avx2 4 -mavx2)
  add_hopping_kernel(avx512 8 -mavx512f -mavx512dq)
endif()

mv_add_plugin(model hopping SOURCES hopping.c LIBRARIES hopping_physics)
