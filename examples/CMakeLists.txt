# A project of its own, built against an installed matevo:
#   cmake -S examples -B /tmp/examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build /tmp/examples
cmake_minimum_required(VERSION 3.21)
project(matevo_examples LANGUAGES C)

find_package(matevo 0.1 REQUIRED)

# A plugin is a module NAME.so that needs only the headers.
set(CMAKE_SHARED_MODULE_PREFIX "")
add_library(gap_power MODULE criterion/gap_power.c)
target_link_libraries(gap_power PRIVATE matevo::plugin)

add_library(recorder MODULE backend/recorder.c)
target_link_libraries(recorder PRIVATE matevo::plugin)

add_library(resistors MODULE backend/resistors.c)
target_link_libraries(resistors PRIVATE matevo::plugin)

add_executable(ask_tell embed/ask_tell.c)
target_link_libraries(ask_tell PRIVATE matevo::matevo)

add_executable(stencil stencil/stencil.c)
target_link_libraries(stencil PRIVATE matevo::matevo)
