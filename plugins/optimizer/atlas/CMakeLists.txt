mv_add_plugin(optimizer atlas)
# Lets the compiler vectorise the search for neighbours.
target_compile_options(optimizer_atlas PRIVATE $<$<CONFIG:Release>:-O3> -fno-math-errno)
