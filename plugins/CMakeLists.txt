# Each folder KIND/NAME is one shared object. It needs a build file only if it needs more than its
# own C files and the common code.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*/*.c */*/CMakeLists.txt)
list(TRANSFORM entries REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES entries)
foreach(folder ${entries})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  else()
    string(REPLACE "/" ";" kind_and_name ${folder})
    mv_add_plugin(${kind_and_name})
  endif()
endforeach()
