# What `cmake --install` and CPack deliver. Nothing in it names the prefix, so it can be moved.
# Plugins and helper programs install themselves.
include(CMakePackageConfigHelpers)
set(inputs ${CMAKE_CURRENT_LIST_DIR}/package)

# A plugin needs only the headers; a program that embeds matevo needs the library too.
add_library(matevo_plugin INTERFACE)
target_include_directories(matevo_plugin INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(matevo_plugin INTERFACE m)
set_target_properties(matevo_plugin PROPERTIES EXPORT_NAME plugin)
target_link_libraries(matevo INTERFACE $<INSTALL_INTERFACE:matevo::plugin>)

install(TARGETS matevo matevo_plugin runner EXPORT matevo
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(EXPORT matevo NAMESPACE matevo:: FILE matevoConfig.cmake DESTINATION lib/cmake/matevo)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/matevoConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/matevoConfigVersion.cmake DESTINATION lib/cmake/matevo)

# With these two, plugins build against the build tree as they do against an install.
configure_file(${inputs}/matevo.pc.in lib/pkgconfig/matevo.pc @ONLY)
if(NOT EXISTS ${PROJECT_BINARY_DIR}/include)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
endif()
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/matevo.pc DESTINATION lib/pkgconfig)
install(DIRECTORY include/matevo DESTINATION include)

install(DIRECTORY configs examples DESTINATION share/matevo USE_SOURCE_PERMISSIONS
        PATTERN runs EXCLUDE PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/matevo)
install(FILES README.md DESTINATION share/doc/matevo OPTIONAL)
install(FILES ${PROJECT_BINARY_DIR}/matevo.1 DESTINATION share/man/man1)
install(FILES ${inputs}/completion.bash DESTINATION share/bash-completion/completions RENAME matevo)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME matevo-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The matevo project")
set(CPACK_PACKAGE_DESCRIPTION
    "One YAML file describes an experiment on a dopant-network chip, or on its
simulation. This package holds the runner, the library, its headers and the
plugins.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, pocl-opencl-icd, gcc, make, pkg-config")
include(CPack)
