/* Many hill climbers in one batch, for when the model has not led to the goal and evaluations are
 * cheap. They find the narrow solutions that a model of a hundred genomes cannot see. */
#ifndef MV_BAYES_CLIMBERS_H
#define MV_BAYES_CLIMBERS_H

#include <matevo/optimizer.h>
#include <matevo/state.h>

typedef struct bayes_climber {
    double merit;  /* -INFINITY while it has no place */
    double size;   /* of its steps */
    double record; /* its merit at the last review */
    uint64_t age;
} bayes_climber;

typedef struct bayes_climbers {
    size_t count, controls;
    bayes_climber *list;
    double *places, *trails; /* count x controls; a trail is the direction of the latest gains */
} bayes_climbers;

void climbers_init(bayes_climbers *climbers, size_t count, size_t controls);
void climbers_clear(bayes_climbers *climbers);
void climbers_transfer(bayes_climbers *climbers, mv_state *state);

/* Writes a climber's next position. Steps are short along controls whose `scales` are large. */
void climbers_propose(const bayes_climbers *climbers, size_t index, const double *scales,
                      mv_random *random, double *position);

/* A climber that stalls begins again elsewhere, unless it leads. */
void climbers_learn(bayes_climbers *climbers, size_t index, const double *position, double merit);

#endif
