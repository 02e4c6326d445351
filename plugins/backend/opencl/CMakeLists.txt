# This folder needs only the public headers and OpenCL, so it can be built on another machine.
find_package(OpenCL 1.2 QUIET)
if(OpenCL_FOUND)
  mv_add_plugin(backend opencl LIBRARIES OpenCL::OpenCL)
else()
  message(STATUS "No OpenCL: the opencl backend is left out (install ocl-icd-opencl-dev)")
endif()
