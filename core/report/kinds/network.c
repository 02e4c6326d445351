/* The reports of a network's training, and of its validation. */
#include "core/report/figures/best.h"
#include "core/report/kinds/target.h"

static void judge_shares(const mv_saved_job *saved, const char *key, mv_overview *overview) {
    const json_t *result = saved->result;
    mv_figures shares[MV_SHARES];
    mv_figures_read(mv_json_at(result, key), shares);
    mv_judge_shares(shares, mv_say_real, overview);
    mv_overview_tile(overview, "Parameters on the chip", mv_say_count,
                     mv_real_at(result, "network.parameters.chip"));
    mv_overview_tile(overview, "Digital parameters", mv_say_count,
                     mv_real_at(result, "network.parameters.digital"));
    mv_overview_tile(overview, "Readings a row", mv_say_count,
                     mv_real_at(result, "network.evaluations_per_row"));
    mv_overview_tile(overview, "Measurements", mv_say_count, mv_real_at(result, "measurements"));
}

static void judge(const mv_saved_job *saved, mv_overview *overview) {
    mv_judge_goal(saved, overview);
    if (!mv_tree_find(saved->config, "stop.accuracy") &&
        !mv_tree_find(saved->config, "stop.fitness") && !mv_tree_find(saved->config, "stop.gap") &&
        !mv_tree_find(saved->config, "stop.correlation")) {
        mv_overview_state(overview, MV_PLAIN, "Trained");
    }
    judge_shares(saved, "best", overview);
    mv_overview_tile(overview, "Epochs", mv_say_count, mv_real_at(saved->result, "epochs"));
}

static double percent(G_GNUC_UNUSED const mv_saved_job *saved, G_GNUC_UNUSED double stage) {
    return 100;
}

static void draw_learning(const mv_saved_job *saved, mv_page *page) {
    g_autoptr(mv_chart) fitness = mv_chart_new("Epoch", mv_fitness_title(saved).text),
                        accuracy = mv_chart_new("Epoch", "Accuracy (%)");
    fitness->y.skewed = true;
    mv_history_plot(
        saved,
        &(mv_history){"epoch", .curves = {{"fitness", fitness, 0, "Training"},
                                          {"validation_fitness", fitness, 1, "Validation"}}},
        page);
    mv_history_plot(saved,
                    &(mv_history){"epoch",
                                  {{"accuracy", accuracy, 0, "Training"},
                                   {"validation_accuracy", accuracy, 1, "Validation"}},
                                  .factor = percent},
                    page);
    mv_page_figure(page, fitness, "fitness", "Fitness while learning",
                   "Of the start that leads after each epoch.");
    mv_page_figure(page, accuracy, "accuracy", "Accuracy while learning", "Of the same start.");
}

static void draw(const mv_saved_job *saved, mv_page *page) {
    mv_page_section(page, "The network, and its training");
    MV_DRAW(layers, saved, page);
    if (mv_json_at(saved->result, "epochs")) {
        draw_learning(saved, page);
    }
    if (mv_size_at(saved->result, "network.outputs") == 1 ||
        !mv_json_at(saved->result, "classes")) {
        MV_DRAW(held_out, saved, page);
    }
    if (mv_size_at(saved->result, "network.outputs") == 1 &&
        mv_size_in(mv_json_at(saved->result, "network.input"), 0) == 2) {
        MV_DRAW(decision_map, saved, page);
    }
    MV_DRAW(confusion, saved, page);
    MV_DRAW(node_voltages, saved, page);
}

static void compare(const mv_saved_job *saved, mv_overlay *overlay) {
    mv_chart *chart = mv_overlay_chart(overlay, "Validation accuracy", "Epoch", "Accuracy (%)",
                                       "After each epoch.");
    if (mv_json_at(saved->result, "epochs")) {
        mv_history_plot(
            saved,
            &(mv_history){"epoch",
                          {{"validation_accuracy", chart, overlay->index, overlay->legend}},
                          .factor = percent},
            overlay->page);
    }
}

const mv_report_kind mv_network_report = {"run", "network", "A network", judge, draw, compare};

static void judge_validation(const mv_saved_job *saved, mv_overview *overview) {
    const json_t *holds = mv_json_at(saved->result, "holds"),
                 *required = mv_json_at(saved->result, "required_accuracy");
    mv_overview_state(overview,
                      !holds                ? MV_PLAIN
                      : json_is_true(holds) ? MV_GOOD
                                            : MV_POOR,
                      !required             ? "Measured"
                      : !holds              ? "Undecided"
                      : json_is_true(holds) ? "The network holds"
                                            : "The network does not hold");
    mv_overview_explain(overview, "The network in %s was measured on %s.",
                        mv_say_file(mv_text_at(saved->result, "source.folder")).text,
                        mv_text_at(saved->result, "backend"));
    mv_overview_tile(overview, "Required accuracy", mv_say_percent,
                     mv_real_at(saved->result, "required_accuracy"));
    judge_shares(saved, "measured", overview);
}

static void draw_validation(const mv_saved_job *saved, mv_page *page) {
    MV_DRAW(confusion, saved, page);
    mv_page_section(page, "The network");
    MV_DRAW(layers, saved, page);
}

const mv_report_kind mv_validate_network_report = {
    "validate", "network", "A validation", judge_validation, draw_validation, NULL};
