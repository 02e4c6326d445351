mv_add_plugin(backend blas LIBRARIES PkgConfig::OPENBLAS)
# Lets the compiler vectorise the loops between the matrix products.
target_compile_options(backend_blas PRIVATE $<$<CONFIG:Release>:-O3> -fno-trapping-math)
