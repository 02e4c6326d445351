/* A chip: where its dopants lie, and all that follows from that before a voltage is applied.
 * Lengths are in nm and energies in eV. Sites are the acceptors, followed by the electrodes. */
#ifndef MV_HOPPING_CHIP_H
#define MV_HOPPING_CHIP_H

#include <complex.h>
#include <matevo/random.h>
#include <matevo/status.h>

#define HOPPING_MAX_ELECTRODES 64

typedef struct hopping_design {
    size_t electrodes, acceptors, donors;
    double radius, min_separation, hopping_distance;
    double temperature, permittivity, disorder, attempt_frequency;
} hopping_design;

typedef struct hopping_chip {
    size_t acceptors, electrodes, sites;
    double thermal_energy;    /* kT */
    double unit_current;      /* nA, of one charge at the attempt frequency */
    double complex *position; /* of the sites, and then of the donors */
    double *energy;           /* of each acceptor, frozen at zero bias */
    double *full, *empty;     /* each acceptor's chance of holding a hole at zero bias, and not */
    double *weight;           /* acceptors x electrodes: the share of each voltage that it feels */
    double *coupling;         /* sites x sites: exp(-2r/a), or 0 where nothing hops */
} hopping_chip;

/* Fills in a zeroed `chip`, which needs hopping_chip_clear even after a failure. */
mv_status hopping_chip_build(const hopping_design *design, mv_random stream, hopping_chip *chip,
                             mv_error *error);
void hopping_chip_clear(hopping_chip *chip);

/* The potential at `place` in the unit disc, with `electrode` at 1 V and the others at 0. */
double hopping_electrode_weight(double complex place, size_t electrode, size_t electrodes);

#endif
