# Each target is driven by replay.c in the tests, and by libFuzzer in the build that `run` makes.
option(MATEVO_FUZZ "Link the fuzz targets with libFuzzer (needs clang)" OFF)

add_custom_target(fuzzers)
foreach(name pickle surrogate npy table)
  add_executable(fuzz_${name} fuzz_${name}.c $<$<NOT:$<BOOL:${MATEVO_FUZZ}>>:replay.c>)
  target_link_libraries(fuzz_${name} PRIVATE matevo_internal)
  target_link_options(fuzz_${name} PRIVATE $<$<BOOL:${MATEVO_FUZZ}>:-fsanitize=fuzzer>)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
