/* Bounds on what readings show. `risk` is the chance, at most, that a bound misleads. */
#ifndef MV_COMMON_NUMERIC_CONFIDENCE_H
#define MV_COMMON_NUMERIC_CONFIDENCE_H

#include <matevo/model.h>

/* The 95% interval of a share, after `right` of `count` trials (Clopper and Pearson, 1934). */
mv_range mv_share_interval(uint64_t right, uint64_t count);

/* The next two hold however often they are looked at while readings come in (Ville's inequality).
 *
 * How many standard errors a mean must clear on one side, when its variance is estimated with so
 * much `freedom` and it is of about `count` readings; infinite while those are too few. It is the
 * boundary of the t-test's normal mixture (Lai, 1976; Wang and Ramdas, 2023). */
double mv_sure_errors(double freedom, double count, double risk);

/* Whether `right` of `count` trials show that the true share is above `goal`, which lies between 0
 * and 1. A trial may be partly right. It is a mixture of bets on each trial. */
bool mv_share_exceeds(double right, double count, double goal, double risk);

#endif
