cmake_minimum_required(VERSION 3.21)

file(STRINGS include/matevo/api.h version_line REGEX "define MV_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(matevo VERSION ${version} LANGUAGES C
        DESCRIPTION "Finds the control voltages that make a physical device compute a function")

option(MATEVO_WERROR "Treat warnings in the source as errors" "$ENV{MATEVO_WERROR}")
set(MATEVO_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(BUILD_TESTING "Build the tests and benchmarks" ON)

include(cmake/Settings.cmake)
include(cmake/Targets.cmake)

add_subdirectory(common)
add_subdirectory(core)
add_subdirectory(plugins)
include(cmake/Install.cmake OPTIONAL)
add_subdirectory(python)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
