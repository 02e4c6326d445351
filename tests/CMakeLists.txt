# Every test_*.c is a cmocka program and every test_*.py a pytest module. A folder with a build
# file of its own registers its C tests itself.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET GLOBAL cmocka)
find_program(MATEVO_PYTHON python3 HINTS /usr/bin REQUIRED DOC "The Python that has pytest")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
# Test programs hold the core themselves, so they look for plugins beside themselves.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ../${MATEVO_PLUGIN_DIR} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/matevo SYMBOLIC)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC matevo_internal PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           BUILD_DIR="${PROJECT_BINARY_DIR}")

# mv_add_test(NAME COMMAND ...) runs a command with the tests' environment.
function(mv_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment MATEVO_BUILD=${PROJECT_BINARY_DIR} PYTHONDONTWRITEBYTECODE=1
      MATEVO_PYTHON=${MATEVO_PYTHON}
      LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/leaks.supp:print_suppressions=0)
  if(MATEVO_SANITIZE)
    list(APPEND environment MATEVO_SANITIZED=1 G_SLICE=always-malloc)
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endfunction()

# mv_add_program(NAME SOURCE ...) builds test/NAME with the core and the tests' support code.
function(mv_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support)
endfunction()

# mv_add_test_plugin(NAME SOURCE ...) builds test/plugins/NAME.so.
function(mv_add_test_plugin name)
  add_library(fixture_${name} MODULE ${ARGN})
  target_link_libraries(fixture_${name} PRIVATE m)
  set_target_properties(fixture_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/plugins)
endfunction()

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     test_*.c test_*.py bench/bench_*.c CMakeLists.txt)
list(REMOVE_ITEM files CMakeLists.txt)
if(NOT TARGET python_extension)
  list(FILTER files EXCLUDE REGEX "^python/")
endif()
foreach(file ${files})
  get_filename_component(folder ${file} DIRECTORY)
  get_filename_component(stem ${file} NAME_WE)
  string(REGEX REPLACE "test_([^/]*)\\.[a-z]+$" "\\1" name ${file})
  if(stem STREQUAL CMakeLists)
    add_subdirectory(${folder})
  elseif(file MATCHES "\\.py$")
    mv_add_test(${name}.py ${MATEVO_PYTHON} -m pytest -q -rs -p no:cacheprovider
                ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  elseif(stem MATCHES "^bench_" AND NOT TARGET ${stem})
    mv_add_program(${stem} ${file})
  elseif(stem MATCHES "^test_" AND NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    string(REPLACE "/" "_" program test_${name})
    mv_add_program(${program} ${file})
    mv_add_test(${name} ${program})
  endif()
endforeach()
