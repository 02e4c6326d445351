# The package, and the plugin that loads Python. In a wheel the install lies within the package;
# elsewhere the package lies within the install.
if(SKBUILD)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  set(package .)
  set(prefix_from_package .)
else()
  pkg_check_modules(Python QUIET python3>=3.11) # any one's headers give the stable ABI
  set(package lib/python/matevo)
  set(prefix_from_package ../../..)
endif()
if(NOT Python_FOUND OR MATEVO_SANITIZE)
  message(STATUS "The Python package is left out (it needs python3-dev, and no sanitizers)")
  return()
endif()
set(built ${PROJECT_BINARY_DIR}/lib/python/matevo)

function(mv_add_module target file built_in installed_in)
  add_library(${target} MODULE ${ARGN})
  mv_strict(${target})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file}
                        LIBRARY_OUTPUT_DIRECTORY ${built_in}
                        INSTALL_RPATH $ORIGIN/${prefix_from_package}/lib)
  install(TARGETS ${target} DESTINATION ${installed_in})
  add_dependencies(product ${target})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
mv_add_module(python_extension _core.abi3 ${built} ${package} ${sources})
target_include_directories(python_extension SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_compile_definitions(python_extension PRIVATE Py_LIMITED_API=0x030B0000 PY_SSIZE_T_CLEAN
                           PREFIX_FROM_PACKAGE="${prefix_from_package}")
target_link_libraries(python_extension PRIVATE matevo PkgConfig::GLIB)

# The command as a library, so that `python -m matevo` runs plugins in the Python that it is in.
mv_add_module(python_command libcommand ${built} ${package} ${PROJECT_SOURCE_DIR}/core/cli/main.c)
set_target_properties(python_command PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(python_command PRIVATE runner_objects)

mv_add_module(python_loader python ${PROJECT_BINARY_DIR}/${MATEVO_PLUGIN_DIR} ${MATEVO_PLUGIN_DIR}
              loader/loader.c)
target_compile_definitions(python_loader PRIVATE PACKAGE_FROM_PLUGINS="../../${package}")
target_link_libraries(python_loader PRIVATE PkgConfig::GIO ${CMAKE_DL_LIBS})

file(GLOB files CONFIGURE_DEPENDS matevo/*.py matevo/*.pyi matevo/py.typed)
install(FILES ${files} DESTINATION ${package})
file(MAKE_DIRECTORY ${built} ${PROJECT_BINARY_DIR}/share/matevo)
foreach(file ${files})
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${built}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/share/matevo/configs SYMBOLIC)

if(SKBUILD AND MATEVO_BUNDLE)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
                [[${Python_EXECUTABLE}]] [[${CMAKE_CURRENT_SOURCE_DIR}/bundle.py]] \"\${CMAKE_INSTALL_PREFIX}\")")
endif()
