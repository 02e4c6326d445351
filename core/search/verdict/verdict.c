/* A claim holds only if each of its parts does, so each part may take the whole risk. */
#include "core/search/verdict/verdict.h"

#include "common/numeric/confidence.h"
#include "core/search/verdict/evidence.h"

enum { FEWEST_AT_ONCE = 2, GROWTH = 8, FEWEST_FREEDOM = 4, BISECTIONS = 30 };

/* Counting cannot show an accuracy of 1. Above this one, each point must instead lie so many
 * deviations of its noise from the threshold. */
static const double HIGHEST_COUNTED = 0.998, CLEAR_DEVIATIONS = 3;

/* A claim is kept while this many errors in its favour would let it be shown in the end. */
static const double HOPE = 1.5;

typedef struct hearing {
    mv_reader *reader;
    const mv_claim *claim;
    mv_verdict *verdict;
    mv_error *error;
} hearing;

static uint64_t readings_left(const hearing *self) {
    return self->claim->most - self->verdict->readings;
}

/* The next few readings, after `done`; both arrays are the caller's to free. */
static mv_status draw(const hearing *self, const mv_points *points, uint64_t done, size_t *count,
                      size_t **picks, double **outputs) {
    *count = MIN(MAX(MAX(FEWEST_AT_ONCE, MIN(points->count / 4, 32)), done / GROWTH),
                 readings_left(self));
    *picks = g_new(size_t, *count);
    *outputs = g_new(double, *count * self->reader->decoder.width);
    for (size_t i = 0; i < *count; i++) {
        (*picks)[i] = mv_random_below(&self->reader->random, points->count);
    }
    self->verdict->readings += *count;
    return self->reader->read(self->reader, points, *picks, *count, *outputs, self->error);
}

typedef struct weighing {
    const hearing *hearing;
    mv_requirements required; /* its accuracy asks for a clearance */
    mv_evidence *evidence;
    double score, score_error;
} weighing;

static bool means_meet(const weighing *self, double errors) {
    const mv_requirements *required = &self->required;
    const mv_evidence *evidence = self->evidence;
    return (isnan(required->correlation) ||
            mv_evidence_correlation(evidence, errors) >= required->correlation) &&
           (isnan(required->gap) ||
            mv_evidence_gap(evidence, self->hearing->claim->inverted, errors) >= required->gap) &&
           (isnan(required->score) ||
            self->score - errors * self->score_error >= required->score) &&
           (isnan(required->accuracy) ||
            mv_evidence_clearance(evidence, self->hearing->reader->decoder.thresholds,
                                  CLEAR_DEVIATIONS, errors) > 0);
}

/* Errors shrink with the root of the readings. */
static uint64_t readings_to_decide(const weighing *self, double sure) {
    double low = -sure, high = sure;
    for (size_t i = 0; i < BISECTIONS; i++) {
        const double middle = (low + high) / 2;
        *(means_meet(self, middle) ? &low : &high) = middle;
    }
    const double factor = sure / fmax(fabs(low), 0.5);
    return (uint64_t)((double)self->evidence->count * fmax(factor * factor, 2));
}

static mv_answer weigh_means(const weighing *self, uint64_t most) {
    const mv_claim *claim = self->hearing->claim;
    const mv_evidence *evidence = self->evidence;
    const double points = (double)evidence->points->count, count = (double)evidence->count;
    const double freedom = mv_evidence_freedom(evidence),
                 risk = claim->risk / (double)evidence->width;
    const double sure = mv_sure_errors(freedom, count / points, risk);
    if (isfinite(sure) && evidence->highest_log_wealth >= -log(claim->risk) &&
        means_meet(self, sure)) {
        return MV_HOLDS;
    }
    /* Any one pair of points can sink a claim, so all pairs share the risk of doing so unjustly. */
    const double against = mv_sure_errors(freedom, count / points, 4 * risk / (points * points));
    if (isfinite(against) && !means_meet(self, -against)) {
        return MV_FAILS;
    }
    self->hearing->verdict->needed = isfinite(against) ? readings_to_decide(self, against) : 0;
    const double at_last = mv_sure_errors((double)most - points, (double)most / points, risk);
    const double hoped = fmin(at_last, 10) * sqrt(count / (double)most) - HOPE;
    return claim->impartial || means_meet(self, hoped) ? MV_UNTRIED : MV_UNDECIDED;
}

static void keep_means(const mv_claim *claim, const mv_evidence *evidence) {
    for (size_t i = 0; i < evidence->points->count * evidence->width; i++) {
        claim->means[i] = evidence->outputs[i].mean;
        claim->spreads[i] = mv_moments_sample_std(&evidence->outputs[i]);
    }
}

static mv_status try_means(const hearing *self, const mv_points *points, mv_requirements required) {
    const size_t width = self->reader->decoder.width;
    const uint64_t most = readings_left(self);
    g_auto(mv_evidence) evidence;
    mv_evidence_init(&evidence, points, width);
    weighing scales = {self, required, &evidence, NAN, NAN};
    mv_answer answer = MV_UNTRIED;
    while (answer == MV_UNTRIED && readings_left(self) > 0) {
        size_t count;
        g_autofree size_t *picks = NULL;
        g_autofree double *outputs = NULL;
        MV_TRY(draw(self, points, evidence.count, &count, &picks, &outputs));
        for (size_t i = 0; i < count; i++) {
            mv_evidence_add(&evidence, picks[i], outputs + i * width);
        }
        if (evidence.unseen > 0 || mv_evidence_freedom(&evidence) < FEWEST_FREEDOM ||
            evidence.count < MIN(self->claim->fewest, most)) {
            continue;
        }
        self->verdict->noise = mv_evidence_weigh(&evidence);
        if (!isnan(required.score)) {
            MV_TRY(mv_evidence_score(&evidence, self->reader, &scales.score, &scales.score_error,
                                     self->error));
        }
        answer = isfinite(self->verdict->noise) ? weigh_means(&scales, most) : MV_FAILS;
    }
    self->verdict->answer = answer == MV_UNTRIED ? MV_UNDECIDED : answer;
    self->verdict->drift = mv_evidence_drift(&evidence, MV_RISK);
    if (self->claim->means && evidence.unseen == 0 && points->volts == self->claim->points->volts) {
        keep_means(self->claim, &evidence);
    }
    return MV_OK;
}

/* `most` is the trials that there may be in all. */
static mv_answer weigh_share(const hearing *self, double right, double count, double goal,
                             double most) {
    const double risk = self->claim->risk;
    if (mv_share_exceeds(right, count, goal, risk)) {
        return MV_HOLDS;
    }
    if (mv_share_exceeds(count - right, count, 1 - goal, risk)) {
        return MV_FAILS;
    }
    const double error = sqrt(goal * (1 - goal) / count),
                 miss = fmax(fabs(right / count - goal), error / 2);
    self->verdict->needed =
        (uint64_t)fmax(2 * count, -2 * log(risk / 6) * goal * (1 - goal) / (miss * miss));
    const double hoped = fmin(right / count + (HOPE + 1) * error, 1);
    return self->claim->impartial || mv_share_exceeds(hoped * most, most, goal, risk)
               ? MV_UNTRIED
               : MV_UNDECIDED;
}

static mv_status try_accuracy(const hearing *self, const mv_points *points, double goal) {
    const mv_decoder *decoder = &self->reader->decoder;
    if (goal > HIGHEST_COUNTED && decoder->thresholds) {
        return try_means(self, points, (mv_requirements){NAN, NAN, NAN, goal, NAN});
    }
    const double most = (double)readings_left(self);
    mv_answer answer = goal > 0 ? MV_UNTRIED : MV_HOLDS;
    double right = 0;
    for (uint64_t done = 0; answer == MV_UNTRIED && readings_left(self) > 0;) {
        size_t count;
        g_autofree size_t *picks = NULL;
        g_autofree double *outputs = NULL;
        MV_TRY(draw(self, points, done, &count, &picks, &outputs));
        for (size_t i = 0; i < count; i++) {
            right += mv_decoder_rightness(decoder, outputs + i * decoder->width,
                                          points->targets[picks[i]]);
        }
        done += count;
        answer = weigh_share(self, right, (double)done, fmin(goal, HIGHEST_COUNTED), most);
    }
    self->verdict->answer = answer == MV_UNTRIED ? MV_UNDECIDED : answer;
    return MV_OK;
}

/* A draw reads right if all its points do, or as many as a goal of accuracy asks. */
static mv_status try_yield(const hearing *self, const mv_points *points) {
    const mv_decoder *decoder = &self->reader->decoder;
    const mv_requirements *required = &self->claim->required;
    const double wanted = fmin(required->accuracy, 1) * (double)points->count;
    const double most = floor((double)readings_left(self) / (double)points->count);
    g_autofree double *outputs = g_new(double, points->count * decoder->width);
    mv_answer answer = MV_UNTRIED;
    for (uint64_t draws = 1, good = 0; answer == MV_UNTRIED && readings_left(self) >= points->count;
         draws++) {
        self->verdict->readings += points->count;
        MV_TRY(
            self->reader->read_astray(self->reader, points, required->volts, outputs, self->error));
        double right = 0;
        for (size_t i = 0; i < points->count; i++) {
            right +=
                mv_decoder_rightness(decoder, outputs + i * decoder->width, points->targets[i]);
        }
        good += right >= wanted;
        answer = weigh_share(self, (double)good, (double)draws, MV_YIELD, most);
    }
    self->verdict->answer = answer == MV_UNTRIED ? MV_UNDECIDED : answer;
    return MV_OK;
}

mv_status mv_verdict_reach(mv_reader *reader, const mv_claim *claim, mv_verdict *verdict,
                           mv_error *error) {
    const hearing self = {reader, claim, verdict, error};
    const mv_requirements *required = &claim->required;
    const mv_requirements of_means = {required->correlation, required->gap, required->score, NAN,
                                      NAN};
    *verdict = (mv_verdict){.answer = MV_HOLDS, .noise = NAN};
    if (reader->noisy && mv_requirements_any(&of_means)) {
        MV_TRY(try_means(&self, claim->points, of_means));
    }
    if (reader->noisy && verdict->answer == MV_HOLDS && !isnan(required->accuracy)) {
        MV_TRY(try_accuracy(&self, claim->judged, required->accuracy));
    }
    if (verdict->answer == MV_HOLDS && !isnan(required->volts)) {
        MV_TRY(try_yield(&self, claim->points));
    }
    verdict->needed = verdict->answer == MV_UNDECIDED ? verdict->needed : 0;
    return MV_OK;
}
