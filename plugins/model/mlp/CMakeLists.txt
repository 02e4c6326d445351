file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
mv_add_plugin(model mlp SOURCES ${sources})
