/* The genomes that a search remembers. Their number is bounded, and so is the work of a step. */
#ifndef MV_BAYES_MEMORY_H
#define MV_BAYES_MEMORY_H

#include <glib.h>
#include <matevo/model.h>
#include <matevo/state.h>

typedef struct observation {
    double readings;   /* that the outputs are the mean of */
    double robust_gap; /* nA: the gap at which it would be robust; NaN if that is not known */
    uint64_t step;     /* at which it was last measured */
    uint64_t usable;
    double distance;   /* squared, as of memory_sort */
    double position[]; /* and then the outputs */
} observation;

typedef struct bayes_memory {
    size_t controls, points, readouts, width, room;
    GArray *observations;
    double squares, freedom; /* of the differences between readings of one genome */
} bayes_memory;

void memory_init(bayes_memory *memory, size_t controls, size_t points, size_t readouts,
                 size_t room);
void memory_clear(bayes_memory *memory);
void memory_transfer(bayes_memory *memory, mv_state *state);

static inline size_t memory_count(const bayes_memory *memory) {
    return memory->observations->len;
}

static inline observation *memory_at(const bayes_memory *memory, size_t index) {
    return (observation *)(memory->observations->data +
                           index * (sizeof(observation) +
                                    (memory->controls + memory->width) * sizeof(double)));
}

static inline double *memory_outputs(const bayes_memory *memory, size_t index) {
    return memory_at(memory, index)->position + memory->controls;
}

/* nA: the standard deviation of one reading, as far as repeats have shown it. */
double memory_noise(const bayes_memory *memory);

/* The index of the observation at a position, or the count. */
size_t memory_find(const bayes_memory *memory, const double *position);

/* Adds the mean of some readings to what is known of a position, and returns its index. There must
 * be room. */
size_t memory_add(bayes_memory *memory, const double *position, const double *outputs,
                  double readings, uint64_t step);

/* Puts the observations nearest to a box's middle first. `scales` weigh the controls. */
void memory_sort(bayes_memory *memory, const mv_range *box, const double *scales);

/* Forgets the observation that says least: an old and poor one that lies close to a better one.
 * `scales` weigh the controls, and `merits` has one entry for each observation. */
void memory_make_room(bayes_memory *memory, const double *scales, const double *merits,
                      uint64_t step);

#endif
