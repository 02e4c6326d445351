# Users build the templates and the examples. They are compiled here too, so that the compiler's
# warnings and clang-tidy cover them.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/cli/templates/*.c
     ${PROJECT_SOURCE_DIR}/examples/*/*.c)
list(FILTER sources EXCLUDE REGEX "/stencil\\.c$") # a program of tests/core/array
add_library(code_for_users OBJECT ${sources})
mv_strict(code_for_users)
