#include "outputs.h"

#include "common/numeric/cholesky.h"
#include "common/numeric/sort.h"
#include <float.h>
#include <matevo/hasher.h>

/* A clipped output is taken to lie this share of the limits' distance beyond its limit. */
#define OVERSHOOT 0.25

/* Takes the mean of each read-out's points from all `count` values. */
static void subtract_means(const mv_problem *problem, double *values, size_t count) {
    for (size_t readout = 0; readout < problem->readouts; readout++) {
        double sum = 0.0;
        for (size_t i = readout; i < outputs_width(problem); i += problem->readouts) {
            sum += values[i];
        }
        for (size_t i = readout; i < count; i += problem->readouts) {
            values[i] -= sum / (double)problem->points;
        }
    }
}

void outputs_center(const mv_problem *problem, const double *outputs, double *centered) {
    memmove(centered, outputs, outputs_width(problem) * sizeof *centered);
    subtract_means(problem, centered, outputs_width(problem));
}

static double unclip(const mv_range *limits, double output) {
    if (!limits || (output > limits->low && output < limits->high)) {
        return output;
    }
    return output + (output <= limits->low ? -OVERSHOOT : OVERSHOOT) * (limits->high - limits->low);
}

void outputs_to_sample(const mv_problem *problem, const double *outputs, double *sample) {
    const size_t width = outputs_width(problem), readouts = problem->readouts;
    const mv_range *limits = problem->clipping;
    const bool finite = isfinite(mv_dot(outputs, outputs, width));
    for (size_t i = 0; i < width; i++) {
        sample[i] = finite ? unclip(limits, outputs[i]) : 0.0;
    }
    for (size_t i = 0; limits && i < readouts; i++) {
        sample[width + i] = limits->low - problem->labelling_gap;
        sample[width + readouts + i] = limits->high + problem->labelling_gap;
    }
    subtract_means(problem, sample, sample_width(problem));
}

bool sample_is_clipped(const mv_problem *problem, const double *sample) {
    const size_t width = outputs_width(problem), readouts = problem->readouts;
    for (size_t i = 0; problem->clipping && i < width; i++) {
        const double *floor = sample + width + i % readouts, *ceiling = floor + readouts;
        if (sample[i] - *floor < problem->labelling_gap ||
            *ceiling - sample[i] < problem->labelling_gap) {
            return true;
        }
    }
    return false;
}

double outputs_spread(const mv_problem *problem, const double *centered) {
    const size_t width = outputs_width(problem);
    return sqrt(mv_dot(centered, centered, width) / (double)width);
}

double labelling_gap(const mv_problem *problem, uint64_t labelling, const double *outputs) {
    double gap = INFINITY;
    for (size_t readout = 0; readout < problem->readouts; readout++) {
        double lowest = INFINITY, highest = -INFINITY;
        for (size_t point = 0; point < problem->points; point++) {
            const double output = outputs[point * problem->readouts + readout];
            const bool high = labelling & labelling_bit(problem, point);
            lowest = high && output < lowest ? output : lowest;
            highest = !high && output > highest ? output : highest;
        }
        gap = lowest - highest < gap ? lowest - highest : gap;
    }
    return gap;
}

double labelling_shortfall(const mv_problem *problem, uint64_t labelling, const double *centered) {
    double squares = 0.0;
    for (size_t readout = 0; readout < problem->readouts; readout++) {
        double classes[2][MAX_POINTS] = {{0}};
        size_t counts[2] = {0, 0};
        for (size_t point = 0; point < problem->points; point++) {
            const bool high = labelling & labelling_bit(problem, point);
            classes[high][counts[high]++] = centered[point * problem->readouts + readout];
        }
        for (size_t high = 0; high < counts[1]; high++) {
            for (size_t low = 0; low < counts[0]; low++) {
                const double lack = problem->labelling_gap - (classes[1][high] - classes[0][low]);
                squares += lack > 0.0 ? lack * lack : 0.0;
            }
        }
    }
    return sqrt(squares) / (outputs_spread(problem, centered) + DBL_MIN);
}

static mv_status name_rows(const mv_instance *hasher, const double *values, size_t count,
                           size_t points, uint64_t *keys, mv_error *error) {
    const mv_rows rows = {.size = sizeof rows,
                          .element = MV_FLOAT64,
                          .count = count,
                          .length = points,
                          .data = values};
    return mv_hash(hasher, &rows, keys, error);
}

static void add_near(const mv_problem *problem, near_labellings *near, uint64_t labelling) {
    if (labelling > 0 && labelling <= labelling_count(problem)) {
        near->keys[near->count++] = labelling;
    }
}

/* Every read-out must realise a labelling, so the first one's order names all that can be. */
mv_status labellings_near(const mv_problem *problem, const mv_instance *hasher,
                          const double *outputs, near_labellings *near, mv_error *error) {
    const size_t points = problem->points;
    mv_keyed sorted[MAX_POINTS];
    for (size_t point = 0; point < points; point++) {
        sorted[point] = (mv_keyed){outputs[point * problem->readouts], point};
    }
    mv_sort_keyed(sorted, points);

    double rows[(MAX_POINTS + 1) * MAX_POINTS];
    uint64_t names[MAX_POINTS + 1];
    for (size_t cut = 0; cut <= points; cut++) {
        for (size_t rank = 0; rank < points; rank++) {
            rows[cut * points + sorted[rank].index] = rank >= cut;
        }
    }
    MV_TRY(name_rows(hasher, rows, points + 1, points, names, error));

    near->count = 0;
    for (size_t cut = 0; cut <= points; cut++) {
        add_near(problem, near, names[cut]);
        /* Flipping a point next to the cut would give another cut's labelling. */
        for (size_t step = 1; step < FLIP_REACH; step++) {
            if (cut + step < points) {
                add_near(problem, near,
                         names[cut] ^ labelling_bit(problem, sorted[cut + step].index));
            }
            if (cut > step) {
                add_near(problem, near,
                         names[cut] ^ labelling_bit(problem, sorted[cut - 1 - step].index));
            }
        }
    }
    return MV_OK;
}

mv_status labellings_check_hasher(const mv_problem *problem, const mv_instance *hasher,
                                  const mv_value *choice, mv_error *error) {
    for (size_t point = 0; point < problem->points; point++) {
        double row[MAX_POINTS] = {0};
        row[point] = 1.0;
        uint64_t key;
        MV_TRY(name_rows(hasher, row, 1, problem->points, &key, error));
        if (key != labelling_bit(problem, point)) {
            return mv_fail_at(error, choice,
                              "this '%s' hasher does not name the labellings of %zu points; to "
                              "seek all labellings, give atlas the hasher 'binary' with no options",
                              hasher->plugin->name, problem->points);
        }
    }
    return MV_OK;
}
