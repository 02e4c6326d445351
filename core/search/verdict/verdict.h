/* The verdict: whether fresh readings show that a solution does what is claimed.
 *
 * Each reading is of a point drawn at random, so nothing that went before can tell which point
 * comes next: drift and memory then act as noise. Readings are taken until the case is clear. */
#ifndef MV_SEARCH_VERDICT_VERDICT_H
#define MV_SEARCH_VERDICT_VERDICT_H

#include "core/runtime/folder/json.h"
#include "core/search/verdict/reader.h"

/* The chance, at most, that a job ever confirms something false. */
#define MV_RISK 1e-3

/* The share of draws that must read right when the voltages are off. */
#define MV_YIELD 0.95

/* NaN where none is set. More is always harder. */
typedef struct mv_requirements {
    double correlation, gap, score; /* of the mean outputs; `score` is the fitness, higher better */
    double accuracy;                /* of one reading */
    double volts;                   /* the error of each electrode under which MV_YIELD is kept */
} mv_requirements;

#define MV_NO_REQUIREMENTS ((mv_requirements){NAN, NAN, NAN, NAN, NAN})

/* From a config's `stop` and `robust`. `direction` is the criterion's. */
mv_requirements mv_requirements_read(const mv_config *config, double direction);
bool mv_requirements_any(const mv_requirements *required);
bool mv_requirements_met(const mv_requirements *required, const mv_requirements *reached);
/* Raises `reached` to `more`. */
void mv_requirements_join(mv_requirements *reached, const mv_requirements *more);

typedef enum mv_answer { MV_UNTRIED, MV_HOLDS, MV_FAILS, MV_UNDECIDED } mv_answer;

typedef struct mv_verdict {
    uint64_t answer; /* an mv_answer */
    uint64_t readings;
    uint64_t needed; /* if undecided, about how many readings would decide it; 0 if unknown */
    double noise;    /* nA; NaN if the readings did not tell */
    double drift;    /* nA from the first reading to the last; 0 unless it is significant */
} mv_verdict;

typedef struct mv_claim {
    const mv_points *points, *judged; /* the accuracy is of the second, and all else of the first */
    mv_requirements required;
    bool inverted; /* the gap is that of class 0 over class 1 */
    double risk;
    uint64_t fewest, most; /* readings */
    /* Only what is shown to be false fails, and the rest is pursued to `most` readings. Otherwise
     * a claim is given up once it is unlikely to be shown true in as many. */
    bool impartial;
    /* Optional, points x width: set if every point was read, and otherwise left alone. */
    double *means, *spreads;
} mv_claim;

/* The risk of a job's claim with this number, from 1. All of them add up to MV_RISK. */
static inline double mv_claim_risk(uint64_t number) {
    return MV_RISK / ((double)number * (double)(number + 1));
}

/* Without noise it tries only `required.volts`: the caller knows the rest. */
mv_status mv_verdict_reach(mv_reader *reader, const mv_claim *claim, mv_verdict *verdict,
                           mv_error *error);

/* verdict_text.c. true, false or null. */
json_t *mv_answer_describe(uint64_t answer);

json_t *mv_verdict_describe(const mv_verdict *verdict);

/* Says whether the `subject`, such as "gate", holds, or what would decide it. `cause` follows a
 * failure. */
void mv_verdict_summarise(const mv_verdict *verdict, const char *subject, const char *cause,
                          GString *text);

/* Says what a result's `confirmed`, which may be absent, means. */
void mv_confirmation_summarise(const json_t *confirmed, const mv_verdict *verdict, GString *text);

#endif
