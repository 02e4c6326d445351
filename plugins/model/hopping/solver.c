/* Newton's method on the mean-field master equation. This file is compiled once for each
 * instruction set, with LANES and the name SOLVER set by the build. */
#include "solver.h"

#include "lanes.h"

/* A step may shrink an occupation, or its complement, to this share of itself at most. */
#define SMALLEST_SHARE 0.1
/* The currents must sum to less than this share of the largest. */
#define CONSERVATION_TOLERANCE 1e-6

typedef struct network {
    const hopping_chip *chip;
    size_t acceptors, sites;
    lanes *energy;
    /* The chance of holding a hole and its complement, stored apart because either may be far
     * below the rounding error of the other. Both are 1 for an electrode. */
    lanes *full, *empty;
    lanes *step; /* the change in `full` */
    lanes *rate; /* sites x sites: from the row's site to the column's */
    /* A square of side acceptors + 1: the magnitudes of the Jacobian off its diagonal, a last row
     * of leaks to the electrodes, and a last column of net inflows. The diagonal is never stored,
     * since it is the sum of the rest of its column. */
    lanes *system;
} network;

static network lay_out(const hopping_chip *chip, lanes *workspace) {
    const size_t sites = chip->sites;
    return (network){.chip = chip,
                     .acceptors = chip->acceptors,
                     .sites = sites,
                     .energy = workspace,
                     .full = workspace + sites,
                     .empty = workspace + 2 * sites,
                     .step = workspace + 3 * sites,
                     .rate = workspace + 4 * sites,
                     .system = workspace + 4 * sites + sites * sites};
}

/* Spare lanes repeat the first point, so that they finish with it. */
static void apply_voltages(network net, const hopping_point *points, size_t count) {
    const hopping_chip *chip = net.chip;
    lanes *volts = net.energy + net.acceptors;
    for (size_t k = 0; k < chip->electrodes; k++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            volts[k][lane] = points[lane < count ? lane : 0].volts[k];
        }
        net.full[net.acceptors + k] = net.empty[net.acceptors + k] = lanes_of(1);
    }
    for (size_t i = 0; i < net.acceptors; i++) {
        lanes energy = lanes_of(chip->energy[i]);
        for (size_t k = 0; k < chip->electrodes; k++) {
            energy += chip->weight[i * chip->electrodes + k] * volts[k];
        }
        net.energy[i] = energy;
        net.full[i] = lanes_of(chip->full[i]);
        net.empty[i] = lanes_of(chip->empty[i]);
    }
}

/* Miller-Abrahams rates, in units of the attempt frequency. */
static void set_rates(network net) {
    const double coldness = 1 / net.chip->thermal_energy;
    for (size_t i = 0; i < net.acceptors; i++) {
        net.rate[i * net.sites + i] = lanes_of(0);
        for (size_t j = i + 1; j < net.sites; j++) {
            const lanes rise = (net.energy[j] - net.energy[i]) * coldness;
            const lanes downhill = lanes_of(net.chip->coupling[i * net.sites + j]);
            const lanes uphill = downhill * lanes_decay(lanes_abs(rise));
            net.rate[i * net.sites + j] = lanes_choose(rise > 0, uphill, downhill);
            net.rate[j * net.sites + i] = lanes_choose(rise > 0, downhill, uphill);
        }
    }
}

/* Balances each acceptor in turn against the others. */
static void sweep(network net) {
    for (size_t i = 0; i < net.acceptors; i++) {
        lanes filling = {0}, emptying = {0};
        for (size_t j = 0; j < net.sites; j++) {
            filling += net.rate[j * net.sites + i] * net.full[j];
            emptying += net.rate[i * net.sites + j] * net.empty[j];
        }
        net.full[i] = filling / (filling + emptying);
        net.empty[i] = emptying / (filling + emptying);
    }
}

/* Each pair's flux is computed once and given to both sites, so that rounding creates no charge. */
static void linearise(network net) {
    const size_t last = net.acceptors, side = last + 1;
    lanes *inflow = net.step;
    for (size_t i = 0; i < last; i++) {
        inflow[i] = lanes_of(0);
    }
    for (size_t i = 0; i < last; i++) {
        const lanes full = net.full[i], empty = net.empty[i];
        lanes total = inflow[i], leak = {0};
        for (size_t j = i + 1; j < last; j++) {
            const lanes out = net.rate[i * net.sites + j], in = net.rate[j * net.sites + i];
            const lanes gain = in * empty, loss = out * full;
            const lanes flux = gain * net.full[j] - loss * net.empty[j];
            total += flux;
            inflow[j] -= flux;
            net.system[i * side + j] = gain + loss;
            net.system[j * side + i] = out * net.empty[j] + in * net.full[j];
        }
        for (size_t k = last; k < net.sites; k++) {
            const lanes out = net.rate[i * net.sites + k], in = net.rate[k * net.sites + i];
            total += in * empty - out * full;
            leak += in + out;
        }
        net.system[i * side + last] = total;
        net.system[last * side + i] = leak;
    }
}

/* Applies the pivots before `pivot` to the rest of its column (`along` is the side and `across` 1)
 * or of its row (the reverse). Four entries at a time share each factor and stay in registers. */
static inline void apply_pivots(lanes *system, size_t side, size_t pivot, size_t along,
                                size_t across) {
    const lanes *factors = system + pivot * across;
    size_t entry = pivot + 1;
    for (; entry + 4 <= side; entry += 4) {
        lanes *line = system + entry * along, *target = line + pivot * across;
        lanes a = target[0], b = target[along], c = target[2 * along], d = target[3 * along];
        for (size_t k = 0; k < pivot; k++) {
            const lanes factor = factors[k * along], *terms = line + k * across;
            a += factor * terms[0];
            b += factor * terms[along];
            c += factor * terms[2 * along];
            d += factor * terms[3 * along];
        }
        target[0] = a;
        target[along] = b;
        target[2 * along] = c;
        target[3 * along] = d;
    }
    for (; entry < side; entry++) {
        lanes *line = system + entry * along, sum = line[pivot * across];
        for (size_t k = 0; k < pivot; k++) {
            sum += factors[k * along] * line[k * across];
        }
        line[pivot * across] = sum;
    }
}

/* Crout's elimination, with each pivot summed from the magnitudes below it (the method of
 * Grassmann, Taksar and Heyman): nothing cancels, however widely the rates differ. */
static void find_step(network net) {
    const size_t last = net.acceptors, side = last + 1;
    for (size_t m = 0; m < last; m++) {
        apply_pivots(net.system, side, m, side, 1);
        lanes pivot = {0};
        for (size_t i = m + 1; i < side; i++) {
            pivot += net.system[i * side + m];
        }
        const lanes scale = 1 / pivot;
        apply_pivots(net.system, side, m, 1, side);
        for (size_t j = m + 1; j < side; j++) {
            net.system[m * side + j] *= scale;
        }
    }
    for (size_t m = last; m-- > 0;) {
        lanes step = net.system[m * side + last];
        for (size_t j = last - 1; j > m; j--) {
            step += net.system[m * side + j] * net.step[j];
        }
        net.step[m] = step;
    }
}

/* The lanes whose step is not yet negligible. A lane that has become NaN is not among them. */
static lane_mask find_unsettled(network net, double tolerance) {
    lane_mask unsettled = {0};
    for (size_t i = 0; i < net.acceptors; i++) {
        unsettled |= lanes_abs(net.step[i]) > tolerance * net.full[i] * net.empty[i];
    }
    return unsettled;
}

/* A settled lane stays put, so it finds the same last step for as long as the others need. */
static void take_step(network net, lane_mask unsettled) {
    for (size_t i = 0; i < net.acceptors; i++) {
        const lanes step = net.step[i];
        const lanes full = lanes_at_least(net.full[i] + step, net.full[i] * SMALLEST_SHARE);
        const lanes empty = lanes_at_least(net.empty[i] - step, net.empty[i] * SMALLEST_SHARE);
        const lanes scale = 1 / (full + empty);
        net.full[i] = lanes_choose(unsettled, full * scale, net.full[i]);
        net.empty[i] = lanes_choose(unsettled, empty * scale, net.empty[i]);
    }
}

/* The last step is added to the fluxes and not to the occupations. It then cancels the fluxes'
 * rounding errors too, which beside an electrode can be larger than the current itself. */
static lanes current_into(network net, size_t electrode) {
    const size_t k = net.acceptors + electrode;
    lanes flux = {0};
    for (size_t i = 0; i < net.acceptors; i++) {
        const lanes out = net.rate[i * net.sites + k], in = net.rate[k * net.sites + i];
        flux += (out * net.full[i] - in * net.empty[i]) + (out + in) * net.step[i];
    }
    return flux * net.chip->unit_current;
}

static hopping_outcome judge(const hopping_chip *chip, const hopping_point *point, bool converged) {
    double sum = 0, largest = 0, bias = 0;
    for (size_t k = 0; k < chip->electrodes; k++) {
        if (!isfinite(point->volts[k]) || !isfinite(point->currents[k])) {
            return HOPPING_NOT_FINITE;
        }
        sum += point->currents[k];
        largest = fmax(largest, fabs(point->currents[k]));
        bias = fmax(bias, fabs(point->volts[k] - point->volts[0]));
    }
    if (!converged) {
        return HOPPING_NOT_CONVERGED;
    }
    /* Currents vanish with the bias but their rounding errors do not, so below a bias of kT the
     * errors are held against the currents that kT would drive. */
    const double imbalance = fabs(sum) * fmin(bias / chip->thermal_energy, 1);
    return imbalance <= CONSERVATION_TOLERANCE * largest ? HOPPING_SOLVED : HOPPING_NOT_CONSERVED;
}

static void read_out(network net, lane_mask unsettled, hopping_point *points, size_t count) {
    for (size_t k = 0; k < net.chip->electrodes; k++) {
        const lanes current = current_into(net, k);
        for (size_t lane = 0; lane < count; lane++) {
            points[lane].currents[k] = current[lane];
        }
    }
    for (size_t lane = 0; lane < count; lane++) {
        points[lane].outcome = judge(net.chip, &points[lane], !unsettled[lane]);
        for (size_t i = 0; points[lane].occupations && i < net.acceptors; i++) {
            points[lane].occupations[i] = net.full[i][lane] + net.step[i][lane];
        }
    }
}

void SOLVER(const hopping_chip *chip, const hopping_method *method, hopping_point *points,
            size_t count, void *workspace) {
    const network net = lay_out(chip, workspace);
    apply_voltages(net, points, count);
    set_rates(net);
    for (int64_t i = 0; i < method->sweeps; i++) {
        sweep(net);
    }
    lane_mask unsettled = ~(lane_mask){0};
    for (int64_t i = 0; i < method->max_iterations && lanes_any(unsettled); i++) {
        linearise(net);
        find_step(net);
        unsettled = find_unsettled(net, method->tolerance);
        take_step(net, unsettled);
    }
    read_out(net, unsettled, points, count);
}
