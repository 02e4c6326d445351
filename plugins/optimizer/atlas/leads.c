#include "leads.h"

#include "starts.h"

enum { FEWEST_KEPT = 256, REFRESH_PASSES = 3 };

void leads_init(atlas_leads *leads, atlas_knowledge *knowledge, size_t largest_batch) {
    const size_t kept = MAX(FEWEST_KEPT, 2 * largest_batch);
    *leads = (atlas_leads){.knowledge = knowledge,
                           .kept = kept,
                           .list = g_new(atlas_entry *, 2 * kept),
                           .sorted = g_new(atlas_entry *, 2 * kept),
                           .ranking = g_new(mv_keyed, (2 * kept)),
                           .position = g_new(double, knowledge->problem->control_count)};
    planner_init(&leads->planner, knowledge->problem);
}

void leads_clear(atlas_leads *leads) {
    planner_clear(&leads->planner);
    g_free(leads->list);
    g_free(leads->sorted);
    g_free(leads->ranking);
    g_free(leads->position);
}

/* Lowest first. The attempts count because a model can be wrong in the same way many times. */
static double priority(const atlas_entry *entry, double doubt) {
    return (2.5 + doubt) * pow((double)(1 + entry->attempts), 0.8);
}

/* Sorts the list, and drops the leads that are closed or too poor to keep. */
static void rank_leads(atlas_leads *leads) {
    for (size_t i = 0; i < leads->count; i++) {
        leads->ranking[i] = (mv_keyed){priority(leads->list[i], leads->list[i]->doubt), i};
    }
    mv_sort_keyed(leads->ranking, leads->count);
    size_t count = 0;
    for (size_t i = 0; i < leads->count; i++) {
        atlas_entry *entry = leads->list[leads->ranking[i].index];
        entry->listed = count < leads->kept && knowledge_is_open(leads->knowledge, entry);
        if (entry->listed) {
            leads->sorted[count++] = entry;
        }
    }
    memcpy(leads->list, leads->sorted, count * sizeof *leads->list);
    leads->count = count;
}

static bool fit_model(atlas_leads *leads, const double *center) {
    atlas_knowledge *knowledge = leads->knowledge;
    return local_model_fit(&leads->planner.model, &knowledge->samples, center, knowledge->aim,
                           knowledge->noise);
}

/* Plans from the scout's position, and keeps the outcome if it is the target's best lead. */
static void pursue(atlas_leads *leads, atlas_entry *target) {
    const double doubt =
        planner_improve(&leads->planner, target->key, leads->knowledge->random, leads->position);
    if (target->listed && doubt >= target->doubt) {
        return;
    }
    memcpy(target->lead, leads->position,
           leads->knowledge->problem->control_count * sizeof(double));
    target->doubt = doubt;
    target->planned = leads->round;
    if (!target->listed) {
        target->listed = true;
        leads->list[leads->count++] = target;
    }
    if (leads->count == 2 * leads->kept) {
        rank_leads(leads);
    }
}

static void scout_for_target(atlas_leads *leads) {
    atlas_entry *target = start_pick_target(leads->knowledge);
    if (target && knowledge_is_open(leads->knowledge, target)) {
        start_for_target(leads->knowledge, target, leads->position);
        if (fit_model(leads, leads->position)) {
            pursue(leads, target);
        }
    }
}

/* Goes somewhere first, and asks the model which unsolved labelling is within reach there. */
static mv_status scout_by_place(atlas_leads *leads, mv_error *error) {
    const atlas_knowledge *knowledge = leads->knowledge;
    start_wandering(knowledge, leads->position);
    if (!fit_model(leads, leads->position)) {
        return MV_OK;
    }
    local_model_predict(&leads->planner.model, leads->position);
    near_labellings near;
    MV_TRY(labellings_near(knowledge->problem, knowledge->hasher, leads->planner.model.values,
                           &near, error));
    atlas_entry *target = NULL;
    double lowest = INFINITY;
    for (size_t i = 0; i < near.count; i++) {
        atlas_entry *entry = archive_find(knowledge->archive, near.keys[i]);
        if (entry && knowledge_is_open(knowledge, entry)) {
            const double rank = priority(entry, planner_doubt(&leads->planner, entry->key));
            target = rank < lowest ? entry : target;
            lowest = fmin(rank, lowest);
        }
    }
    if (target) {
        pursue(leads, target);
    }
    return MV_OK;
}

/* Plans the first leads again where later measurements may have changed their worth. Returns
 * whether there were any. */
static bool refresh(atlas_leads *leads, size_t wanted) {
    bool changed = false;
    for (size_t i = 0; i < MIN(wanted, leads->count); i++) {
        atlas_entry *entry = leads->list[i];
        if (entry->planned != leads->round) {
            entry->planned = leads->round;
            entry->doubt = fit_model(leads, entry->lead)
                               ? planner_improve(&leads->planner, entry->key,
                                                 leads->knowledge->random, entry->lead)
                               : INFINITY;
            changed = true;
        }
    }
    return changed;
}

mv_status leads_choose(atlas_leads *leads, size_t scouts, size_t wanted, double *positions,
                       size_t *chosen, mv_error *error) {
    leads->round++;
    for (size_t i = 0; i < scouts; i++) {
        if (i % 2 == 0) {
            scout_for_target(leads);
        } else {
            MV_TRY(scout_by_place(leads, error));
        }
    }
    rank_leads(leads);
    for (size_t pass = 0; pass < REFRESH_PASSES && refresh(leads, wanted); pass++) {
        rank_leads(leads);
    }
    const size_t controls = leads->knowledge->problem->control_count;
    *chosen = 0;
    for (size_t i = 0; i < leads->count && *chosen < wanted; i++) {
        atlas_entry *entry = leads->list[i];
        if (entry->planned == leads->round) {
            entry->attempts++;
            memcpy(positions + (*chosen)++ * controls, entry->lead, controls * sizeof *positions);
        }
    }
    return MV_OK;
}

void leads_transfer(atlas_leads *leads, mv_state *state) {
    MV_STATE_FIELD(state, leads->round);
    MV_STATE_ARRAY(state, leads->planner.model.influence, leads->knowledge->problem->control_count);
    MV_STATE_FIELD(state, leads->count);
    state->failed = state->failed || leads->count > leads->kept;
    for (size_t i = 0; i < leads->count && !state->failed; i++) {
        if (archive_transfer_pointer(leads->knowledge->archive, state, &leads->list[i])) {
            leads->list[i]->listed = true;
        }
    }
}
