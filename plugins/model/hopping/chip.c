#include "chip.h"

#include <glib.h>

#define BOLTZMANN 8.617333262e-5          /* eV/K */
#define COULOMB 1.439965                  /* eV nm, between two charges in vacuum */
#define ELEMENTARY_CHARGE 1.602176634e-10 /* nC */
#define FROZEN_TOLERANCE 1e-13

enum { MAX_PLACING_ATTEMPTS = 10000, MAX_FREEZING_SWEEPS = 10000 };

/* `turns` of a full circle along the unit rim. */
static double complex rim_point(double turns) {
    return cexp(2 * G_PI * turns * I);
}

double hopping_electrode_weight(double complex place, size_t electrode, size_t electrodes) {
    const double share = 1.0 / (double)electrodes, middle = (double)electrode * share;
    const double angle =
        carg((rim_point(middle + share / 2) - place) / (rim_point(middle - share / 2) - place));
    return (angle < 0 ? angle + 2 * G_PI : angle) / G_PI - share;
}

static double distance(const hopping_chip *chip, size_t first, size_t second) {
    return cabs(chip->position[first] - chip->position[second]);
}

/* Places that are not yet taken are infinitely far away. */
static bool place_dopant(const hopping_design *design, mv_random *stream, hopping_chip *chip,
                         size_t dopant) {
    const size_t places = chip->sites + design->donors;
    for (int attempt = 0; attempt < MAX_PLACING_ATTEMPTS; attempt++) {
        const double radius = design->radius * sqrt(mv_random_uniform(stream));
        const double complex place = radius * rim_point(mv_random_uniform(stream));
        size_t other = 0;
        while (other < places && cabs(place - chip->position[other]) >= design->min_separation) {
            other++;
        }
        if (other == places) {
            chip->position[dopant] = place;
            return true;
        }
    }
    return false;
}

static mv_status place_sites(const hopping_design *design, mv_random *stream, hopping_chip *chip,
                             mv_error *error) {
    const size_t dopants = design->acceptors + design->donors;
    for (size_t i = 0; i < chip->sites + design->donors; i++) {
        chip->position[i] = INFINITY;
    }
    for (size_t k = 0; k < chip->electrodes; k++) {
        chip->position[chip->acceptors + k] =
            design->radius * rim_point((double)k / (double)chip->electrodes);
    }
    for (size_t i = 0; i < dopants; i++) {
        if (!place_dopant(design, stream, chip, i < chip->acceptors ? i : i + chip->electrodes)) {
            return mv_fail(error, MV_BAD_INPUT,
                           "the disc has room for only %zu of the %zu dopants; raise radius or "
                           "lower min_separation",
                           i, dopants);
        }
    }
    return MV_OK;
}

static void couple_sites(const hopping_design *design, hopping_chip *chip) {
    for (size_t i = 0; i < chip->acceptors; i++) {
        for (size_t j = i + 1; j < chip->sites; j++) {
            const double coupling = exp(-2 * distance(chip, i, j) / design->hopping_distance);
            chip->coupling[i * chip->sites + j] = chip->coupling[j * chip->sites + i] = coupling;
        }
        for (size_t k = 0; k < chip->electrodes; k++) {
            chip->weight[i * chip->electrodes + k] =
                hopping_electrode_weight(chip->position[i] / design->radius, k, chip->electrodes);
        }
    }
}

/* Updates each acceptor in turn in the field of the others; returns the largest change. */
static double relax_charges(hopping_chip *chip, const double *bare, const double *interaction) {
    double largest = 0;
    for (size_t i = 0; i < chip->acceptors; i++) {
        double energy = bare[i];
        for (size_t j = 0; j < chip->acceptors; j++) {
            energy -= interaction[i * chip->acceptors + j] * chip->empty[j];
        }
        const double empty = 1 / (1 + exp(-energy / chip->thermal_energy));
        largest = fmax(largest, fabs(empty - chip->empty[i]));
        chip->energy[i] = energy;
        chip->empty[i] = empty;
        chip->full[i] = 1 / (1 + exp(energy / chip->thermal_energy));
    }
    return largest;
}

static mv_status freeze_energies(const hopping_design *design, mv_random *stream,
                                 hopping_chip *chip, mv_error *error) {
    const size_t count = chip->acceptors;
    const double strength = COULOMB / design->permittivity;
    g_autofree double *bare = g_new(double, count);
    g_autofree double *interaction = g_new(double, count *count);
    for (size_t i = 0; i < count; i++) {
        bare[i] = design->disorder * mv_random_normal(stream);
        for (size_t donor = 0; donor < design->donors; donor++) {
            bare[i] += strength / distance(chip, i, chip->sites + donor);
        }
        for (size_t j = 0; j < count; j++) {
            interaction[i * count + j] = i == j ? 0 : strength / distance(chip, i, j);
        }
    }
    for (int sweep = 0; sweep < MAX_FREEZING_SWEEPS; sweep++) {
        if (relax_charges(chip, bare, interaction) < FROZEN_TOLERANCE) {
            return MV_OK;
        }
    }
    return mv_fail(error, MV_BAD_INPUT,
                   "the charges at zero bias do not settle in %d sweeps; raise temperature or "
                   "permittivity, or try another seed",
                   MAX_FREEZING_SWEEPS);
}

mv_status hopping_chip_build(const hopping_design *design, mv_random stream, hopping_chip *chip,
                             mv_error *error) {
    const size_t acceptors = design->acceptors, sites = acceptors + design->electrodes;
    const size_t weights = acceptors * design->electrodes, pairs = sites * sites;
    *chip = (hopping_chip){.acceptors = acceptors,
                           .electrodes = design->electrodes,
                           .sites = sites,
                           .thermal_energy = BOLTZMANN * design->temperature,
                           .unit_current = ELEMENTARY_CHARGE * design->attempt_frequency,
                           .position = g_new(double complex, sites + design->donors),
                           .energy = g_new(double, acceptors),
                           .full = g_new(double, acceptors),
                           .empty = g_new0(double, acceptors),
                           .weight = g_new(double, weights),
                           .coupling = g_new0(double, pairs)};
    MV_TRY(place_sites(design, &stream, chip, error));
    couple_sites(design, chip);
    return freeze_energies(design, &stream, chip, error);
}

void hopping_chip_clear(hopping_chip *chip) {
    g_free(chip->position);
    g_free(chip->energy);
    g_free(chip->full);
    g_free(chip->empty);
    g_free(chip->weight);
    g_free(chip->coupling);
}
