#include "core/hardware/rig.h"

static mv_status refuse(mv_error *error) {
    return mv_fail(error, MV_BAD_INPUT, "this build cannot drive hardware");
}

mv_status mv_rig_new(G_GNUC_UNUSED mv_runtime *runtime, G_GNUC_UNUSED mv_config *config,
                     G_GNUC_UNUSED const mv_instance *backend,
                     G_GNUC_UNUSED const mv_device_info *info, G_GNUC_UNUSED mv_rig **rig,
                     mv_error *error) {
    return refuse(error);
}
void mv_rig_free(G_GNUC_UNUSED mv_rig *rig) {}
size_t mv_rig_samples_per_point(G_GNUC_UNUSED const mv_rig *rig) {
    return 1;
}
mv_status mv_rig_measure(G_GNUC_UNUSED mv_rig *rig, G_GNUC_UNUSED const mv_batch *batch,
                         G_GNUC_UNUSED double *currents, G_GNUC_UNUSED double *samples,
                         mv_error *error) {
    return refuse(error);
}
mv_status mv_rig_park(G_GNUC_UNUSED mv_rig *rig, mv_error *error) {
    return refuse(error);
}
mv_status mv_rig_keep_journal(G_GNUC_UNUSED mv_rig *rig, G_GNUC_UNUSED const char *folder,
                              mv_error *error) {
    return refuse(error);
}
void mv_rig_transfer(G_GNUC_UNUSED mv_rig *rig, G_GNUC_UNUSED mv_state *state) {}
void mv_rig_explain(G_GNUC_UNUSED const mv_rig *rig, G_GNUC_UNUSED uint64_t points,
                    G_GNUC_UNUSED GString *text) {}
