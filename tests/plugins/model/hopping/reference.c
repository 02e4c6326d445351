#include "reference.h"

#include <assert.h>

enum { SWEEPS = 3, MAX_ITERATIONS = 50 };
#define TOLERANCE 1e-6

typedef struct newton_system {
    double jacobian[REFERENCE_MAX_SITES][REFERENCE_MAX_SITES];
    double leak[REFERENCE_MAX_SITES], inflow[REFERENCE_MAX_SITES], step[REFERENCE_MAX_SITES];
} newton_system;

static void set_sites(const hopping_chip *chip, const double *volts, reference *s) {
    for (size_t i = 0; i < s->acceptors; i++) {
        s->energy[i] = chip->energy[i];
        for (size_t k = 0; k < chip->electrodes; k++) {
            s->energy[i] += chip->weight[i * chip->electrodes + k] * volts[k];
        }
        s->p[i] = chip->full[i];
        s->q[i] = chip->empty[i];
    }
    for (size_t k = s->acceptors; k < s->sites; k++) {
        s->energy[k] = volts[k - s->acceptors];
        s->p[k] = s->q[k] = 1;
    }
}

static void set_rates(const hopping_chip *chip, reference *s) {
    for (size_t i = 0; i < s->sites; i++) {
        for (size_t j = 0; j < s->sites; j++) {
            const double rise = s->energy[j] - s->energy[i];
            s->rate[i][j] = chip->coupling[i * s->sites + j] *
                            (rise > 0 ? exp(-rise / chip->thermal_energy) : 1);
        }
    }
}

static void sweep(reference *s) {
    for (size_t i = 0; i < s->acceptors; i++) {
        double a = 0, b = 0;
        for (size_t j = 0; j < s->sites; j++) {
            a += s->rate[j][i] * s->p[j];
            b += s->rate[i][j] * s->q[j];
        }
        s->p[i] = a / (a + b);
        s->q[i] = b / (a + b);
    }
}

static double flux(const reference *s, size_t from, size_t to) {
    return s->rate[from][to] * s->p[from] * s->q[to] - s->rate[to][from] * s->p[to] * s->q[from];
}

static void linearise(const reference *s, newton_system *system) {
    for (size_t i = 0; i < s->acceptors; i++) {
        system->inflow[i] = system->leak[i] = 0;
        for (size_t j = 0; j < s->acceptors; j++) {
            system->jacobian[i][j] = -(s->rate[j][i] * s->q[i] + s->rate[i][j] * s->p[i]);
        }
        for (size_t j = 0; j < i; j++) {
            const double net = flux(s, j, i);
            system->inflow[i] += net;
            system->inflow[j] -= net;
        }
        for (size_t k = s->acceptors; k < s->sites; k++) {
            system->inflow[i] += flux(s, k, i);
            system->leak[i] += s->rate[i][k] + s->rate[k][i];
        }
    }
}

static void eliminate(size_t count, newton_system *system) {
    for (size_t m = 0; m < count; m++) {
        double pivot = system->leak[m];
        for (size_t i = m + 1; i < count; i++) {
            pivot -= system->jacobian[i][m];
        }
        system->jacobian[m][m] = pivot;
        for (size_t i = m + 1; i < count; i++) {
            const double factor = system->jacobian[i][m] / pivot;
            for (size_t j = m + 1; j < count; j++) {
                system->jacobian[i][j] -= factor * system->jacobian[m][j];
            }
            system->inflow[i] -= factor * system->inflow[m];
            system->leak[i] -= system->jacobian[m][i] * system->leak[m] / pivot;
        }
    }
    for (size_t m = count; m-- > 0;) {
        double rest = system->inflow[m];
        for (size_t j = m + 1; j < count; j++) {
            rest -= system->jacobian[m][j] * system->step[j];
        }
        system->step[m] = rest / system->jacobian[m][m];
    }
}

/* True once the step is small enough. */
static bool take_step(reference *s, const double *step) {
    bool small = true;
    for (size_t i = 0; i < s->acceptors; i++) {
        const double p = fmax(s->p[i] + step[i], s->p[i] / 10);
        const double q = fmax(s->q[i] - step[i], s->q[i] / 10);
        s->p[i] = p / (p + q);
        s->q[i] = q / (p + q);
        small = small && fabs(step[i]) <= TOLERANCE * s->p[i] * s->q[i];
    }
    return small;
}

static void set_currents(const hopping_chip *chip, reference *s) {
    for (size_t k = 0; k < chip->electrodes; k++) {
        s->currents[k] = 0;
        for (size_t i = 0; i < s->acceptors; i++) {
            s->currents[k] += chip->unit_current * flux(s, i, s->acceptors + k);
        }
    }
}

int reference_solve(const hopping_chip *chip, const double *volts, reference *state) {
    assert(chip->sites <= REFERENCE_MAX_SITES);
    state->acceptors = chip->acceptors;
    state->sites = chip->sites;
    set_sites(chip, volts, state);
    set_rates(chip, state);
    for (int i = 0; i < SWEEPS; i++) {
        sweep(state);
    }
    for (int iteration = 1; iteration <= MAX_ITERATIONS; iteration++) {
        newton_system system;
        linearise(state, &system);
        eliminate(state->acceptors, &system);
        if (take_step(state, system.step)) {
            set_currents(chip, state);
            return iteration;
        }
    }
    return 0;
}
