mv_add_test_plugin(ripples ripples.c)
mv_add_program(many_jobs many_jobs.c)
