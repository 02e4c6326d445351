/* Pictures of a sweep's fitness: slices of its grid that pass through a peak. */
#include "core/report/figures/best.h"
#include "core/report/figures/npy_reader.h"

enum { MOST_CELLS_ACROSS = 51, MOST_CELLS_ALONE = 1001, MOST_MAPS = 10, PEAKS = 2 };

typedef struct landscape {
    const mv_saved_job *saved;
    const mv_npy_reader *file;
    size_t cells_done;
    size_t swept[MV_NPY_MAX_DIMENSIONS], swept_count; /* the controls with more than one step */
    size_t strides[MV_NPY_MAX_DIMENSIONS];
} landscape;

/* The steps of one control that a picture shows: evenly spaced, with the peak's among them. */
typedef struct cut {
    size_t control, first, spacing, count;
    mv_range volts;
    double peak_volts;
} cut;

static double volts_at(const landscape *self, size_t control, size_t step) {
    const mv_range range = mv_range_in(mv_json_at(self->saved->result, "sweep.ranges"), control);
    const double share = (double)step / (double)(self->file->npy.shape[control] - 1);
    return range.low + share * (range.high - range.low);
}

static cut cut_through(const landscape *self, const json_t *index, size_t control, size_t most) {
    const size_t steps = self->file->npy.shape[control], peak = mv_size_in(index, control);
    cut made = {.control = control, .spacing = (steps + most - 1) / most};
    made.first = peak % made.spacing;
    made.count = (steps - 1 - made.first) / made.spacing + 1;
    made.volts = (mv_range){volts_at(self, control, made.first),
                            volts_at(self, control, made.first + (made.count - 1) * made.spacing)};
    made.peak_volts = volts_at(self, control, peak);
    return made;
}

/* The cell at the peak's steps, but at step 0 of the controls `a` and `b`. */
static size_t corner_cell(const landscape *self, const json_t *index, size_t a, size_t b) {
    size_t cell = 0;
    for (size_t k = 0; k < self->file->npy.dimensions; k++) {
        cell += k == a || k == b ? 0 : mv_size_in(index, k) * self->strides[k];
    }
    return cell;
}

static size_t offset_along(const landscape *self, const cut *along, size_t place) {
    return (along->first + place * along->spacing) * self->strides[along->control];
}

static double fitness_at(const landscape *self, size_t cell) {
    double fitness = NAN;
    if (cell < self->cells_done) {
        mv_npy_reader_read(self->file, cell, 1, &fitness);
    }
    return fitness;
}

static mv_phrase axis_title(const landscape *self, size_t control) {
    return mv_say("Electrode %zu (V)", mv_control_electrode(self->saved, control));
}

static mv_chart *map_of(const landscape *self, const json_t *index, size_t a, size_t b) {
    const cut x = cut_through(self, index, a, MOST_CELLS_ACROSS);
    const cut y = cut_through(self, index, b, MOST_CELLS_ACROSS);
    const size_t corner = corner_cell(self, index, a, b);
    mv_chart *chart = mv_chart_new(axis_title(self, a).text, axis_title(self, b).text);
    chart->field =
        mv_field_new(x.count, y.count, x.volts, y.volts, mv_fitness_title(self->saved).text);
    chart->field->scale.skewed = true;
    chart->field->reversed = mv_lower_is_better(self->saved);
    for (size_t i = 0; i < x.count * y.count; i++) {
        chart->field->values[i] = fitness_at(self, corner + offset_along(self, &x, i % x.count) +
                                                       offset_along(self, &y, i / x.count));
    }
    const mv_phrase legend = mv_say("Peak (%s V, %s V)", mv_say_fixed(x.peak_volts, 3).text,
                                    mv_say_fixed(y.peak_volts, 3).text);
    mv_series_add(mv_chart_add(chart, MV_CIRCLES, MV_WHITE, legend.text), x.peak_volts,
                  y.peak_volts);
    return chart;
}

/* One scale for every map, so that a colour means the same in all. */
static void share_scale(GPtrArray *maps[PEAKS]) {
    mv_range scale = MV_EMPTY_RANGE;
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t peak = 0; peak < PEAKS; peak++) {
            for (size_t i = 0; i < maps[peak]->len; i++) {
                mv_field *field = ((mv_chart *)maps[peak]->pdata[i])->field;
                field->scale.range = scale;
                scale = mv_field_extent(field);
            }
        }
    }
}

typedef struct pair {
    size_t a, b;
} pair;

/* Neighbours first, so that each control is in a picture before any is in a third. */
static size_t choose_pairs(const landscape *self, pair pairs[MOST_MAPS]) {
    size_t count = 0;
    for (size_t apart = 1; apart < self->swept_count; apart++) {
        for (size_t i = 0; i + apart < self->swept_count && count < MOST_MAPS; i++) {
            pairs[count++] = (pair){self->swept[i], self->swept[i + apart]};
        }
    }
    return count;
}

static void draw_maps(const landscape *self, const json_t *const indices[PEAKS], mv_page *page) {
    static const char *const names[PEAKS] = {"best", "robust"};
    const char *const titles[PEAKS] = {"Through the best peak", "Through the most robust peak"};
    pair pairs[MOST_MAPS];
    const size_t count = choose_pairs(self, pairs);
    GPtrArray *maps[PEAKS];
    for (size_t peak = 0; peak < PEAKS; peak++) {
        maps[peak] = g_ptr_array_new_with_free_func((GDestroyNotify)mv_chart_free);
        for (size_t i = 0; indices[peak] && i < count; i++) {
            g_ptr_array_add(maps[peak], map_of(self, indices[peak], pairs[i].a, pairs[i].b));
        }
    }
    share_scale(maps);
    for (size_t peak = 0; peak < PEAKS && indices[peak]; peak++) {
        mv_page_section(page, titles[peak]);
        mv_page_note(page, "The other controls stay at the peak. Brighter is "
                           "better, and a blank cell is unusable or not yet measured.");
        for (size_t i = 0; i < count; i++) {
            const size_t a = mv_control_electrode(self->saved, pairs[i].a);
            const size_t b = mv_control_electrode(self->saved, pairs[i].b);
            const size_t *shape = self->file->npy.shape;
            const bool thinned = MAX(shape[pairs[i].a], shape[pairs[i].b]) > MOST_CELLS_ACROSS;
            mv_page_figure(page, maps[peak]->pdata[i], mv_say("%s-%zu-%zu", names[peak], a, b).text,
                           mv_say("Electrodes %zu and %zu", a, b).text, "%s",
                           thinned ? "Evenly spaced cells of a finer grid."
                                   : "Every cell of this slice.");
        }
    }
    g_ptr_array_unref(maps[0]);
    g_ptr_array_unref(maps[1]);
}

static void draw_profile(const landscape *self, const json_t *const indices[PEAKS], mv_page *page) {
    const mv_saved_job *saved = self->saved;
    const cut x = cut_through(self, indices[0], self->swept[0], MOST_CELLS_ALONE);
    g_autoptr(mv_chart) chart =
        mv_chart_new(axis_title(self, x.control).text, mv_fitness_title(saved).text);
    mv_series *line = mv_chart_add_line(chart, 0, NULL);
    chart->y.skewed = true;
    for (size_t i = 0; i < x.count; i++) {
        mv_series_add(line, volts_at(self, x.control, x.first + i * x.spacing),
                      fitness_at(self, offset_along(self, &x, i)));
    }
    for (size_t peak = 0; peak < PEAKS && indices[peak]; peak++) {
        const size_t step = mv_size_in(indices[peak], x.control);
        mv_series_add(mv_chart_add(chart, peak ? MV_SQUARES : MV_CIRCLES,
                                   peak ? MV_GREEN : MV_ORANGE, peak ? "Most robust" : "Best"),
                      volts_at(self, x.control, step), fitness_at(self, step));
    }
    mv_page_section(page, "The landscape");
    mv_page_figure(page, chart, "profile", "Fitness along the swept control",
                   "Unusable cells are passed over.");
}

static void scan(landscape *self) {
    const mv_npy *npy = &self->file->npy;
    for (size_t k = npy->dimensions, stride = 1; k-- > 0; stride *= npy->shape[k]) {
        self->strides[k] = stride;
    }
    for (size_t k = 0; k < npy->dimensions; k++) {
        if (npy->shape[k] > 1) {
            self->swept[self->swept_count++] = k;
        }
    }
}

MV_FIGURE(slices) {
    const json_t *best = mv_json_at(saved->result, "best.index");
    const json_t *robust = mv_json_at(saved->result, "most_robust.index");
    const json_t *const indices[PEAKS] = {best, json_equal(best, robust) ? NULL : robust};
    g_autoptr(mv_npy_reader) file = NULL;
    mv_error error;
    if (!best) {
        return;
    }
    if (mv_npy_reader_open(saved, "fitness.part", &file, &error) != MV_OK &&
        mv_npy_reader_open(saved, "fitness.npy", &file, &error) != MV_OK) {
        mv_page_note(page, "There are no heat maps. %s", error.message);
        return;
    }
    landscape self = {saved, file, .cells_done = mv_size_at(saved->result, "evaluations")};
    scan(&self);
    if (self.swept_count > 0) {
        (self.swept_count == 1 ? draw_profile : draw_maps)(&self, indices, page);
    }
}
