# Plugins that misbehave on request, for the tests of what a run does then.
foreach(kind model backend criterion optimizer)
  mv_add_test_plugin(unruly_${kind} ${kind}.c)
endforeach()
