#include "memory.h"

#include "common/system/state.h"
#include <math.h>

enum { MOST_VALUES = 1 << 20, LEAST_ROOM = 16 };
#define YOUTH 30.0 /* steps: younger observations are kept even where they crowd */

void memory_init(bayes_memory *memory, size_t controls, size_t points, size_t readouts,
                 size_t room) {
    const size_t width = points * readouts;
    *memory = (bayes_memory){
        .controls = controls,
        .points = points,
        .readouts = readouts,
        .width = width,
        .room = MIN(room, MAX(MOST_VALUES / width, LEAST_ROOM)),
        .observations = g_array_new(
            FALSE, TRUE, (guint)(sizeof(observation) + (controls + width) * sizeof(double)))};
}

void memory_clear(bayes_memory *memory) {
    g_array_unref(memory->observations);
}

void memory_transfer(bayes_memory *memory, mv_state *state) {
    MV_STATE_FIELD(state, memory->squares);
    MV_STATE_FIELD(state, memory->freedom);
    mv_state_garray(state, memory->observations);
    state->failed = state->failed || memory_count(memory) > memory->room;
}

double memory_noise(const bayes_memory *memory) {
    return memory->freedom > 0.0 ? sqrt(memory->squares / memory->freedom) : 0.0;
}

size_t memory_find(const bayes_memory *memory, const double *position) {
    size_t index = 0;
    while (index < memory_count(memory) && memcmp(memory_at(memory, index)->position, position,
                                                  memory->controls * sizeof *position) != 0) {
        index++;
    }
    return index;
}

/* A drift that moves all points alike is not noise. */
static void compare_readings(bayes_memory *memory, const double *before, const double *now,
                             double weight) {
    for (size_t readout = 0; memory->points > 1 && readout < memory->readouts; readout++) {
        double sum = 0.0, squares = 0.0;
        for (size_t i = readout; i < memory->width; i += memory->readouts) {
            sum += now[i] - before[i];
            squares += (now[i] - before[i]) * (now[i] - before[i]);
        }
        memory->squares += weight * fmax(squares - sum * sum / (double)memory->points, 0.0);
        memory->freedom += (double)(memory->points - 1);
    }
}

size_t memory_add(bayes_memory *memory, const double *position, const double *outputs,
                  double readings, uint64_t step) {
    const size_t index = memory_find(memory, position);
    if (index == memory_count(memory)) {
        g_array_set_size(memory->observations, (guint)index + 1);
        *memory_at(memory, index) = (observation){.robust_gap = NAN, .usable = true};
        memcpy(memory_at(memory, index)->position, position, memory->controls * sizeof *position);
    }
    observation *seen = memory_at(memory, index);
    double *means = memory_outputs(memory, index);
    const double share = readings / (seen->readings + readings);
    if (seen->readings > 0.0 && seen->usable) {
        compare_readings(memory, means, outputs, share * seen->readings);
    }
    for (size_t i = 0; i < memory->width; i++) {
        means[i] += share * (outputs[i] - means[i]);
    }
    seen->readings += readings;
    seen->step = step;
    return index;
}

static gint nearest_first(gconstpointer first, gconstpointer second) {
    const double own = ((const observation *)first)->distance,
                 others = ((const observation *)second)->distance;
    return (own > others) - (own < others);
}

void memory_sort(bayes_memory *memory, const mv_range *box, const double *scales) {
    for (size_t i = 0; i < memory_count(memory); i++) {
        observation *seen = memory_at(memory, i);
        seen->distance = 0.0;
        for (size_t k = 0; k < memory->controls; k++) {
            const double offset =
                scales[k] * (seen->position[k] - (box[k].low + box[k].high) / 2.0);
            seen->distance += offset * offset;
        }
    }
    g_array_sort(memory->observations, nearest_first);
}

void memory_make_room(bayes_memory *memory, const double *scales, const double *merits,
                      uint64_t step) {
    size_t least = 0;
    double lowest = INFINITY;
    for (size_t i = 0; i < memory_count(memory); i++) {
        const observation *own = memory_at(memory, i);
        const double age = (double)(step + 1 - own->step);
        size_t better = 0;
        for (size_t j = 0; j < memory_count(memory); j++) {
            better += merits[j] > merits[i];
        }
        for (size_t j = 0; j < memory_count(memory); j++) {
            if (j == i || merits[j] < merits[i]) {
                continue;
            }
            double squares = 0.0;
            for (size_t k = 0; k < memory->controls; k++) {
                const double offset =
                    scales[k] * (own->position[k] - memory_at(memory, j)->position[k]);
                squares += offset * offset;
            }
            const double worth = squares / (0.1 + (double)better / (double)memory_count(memory)) *
                                 (1 + YOUTH * YOUTH / (age * age));
            if (worth < lowest) {
                lowest = worth;
                least = i;
            }
        }
    }
    g_array_remove_index(memory->observations, (guint)least);
}
