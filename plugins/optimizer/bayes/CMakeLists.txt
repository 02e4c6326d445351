mv_add_plugin(optimizer bayes)
# Lets the compiler vectorise the loops over draws.
target_compile_options(optimizer_bayes PRIVATE $<$<CONFIG:Release>:-O3> -fno-math-errno)
