mv_add_plugin(backend nidaqmx LIBRARIES ${CMAKE_DL_LIBS})
