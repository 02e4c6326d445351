#include "core/jobs/sample/pattern.h"

#include "common/numeric/microvolt.h"
#include "common/numeric/resolution.h"
#include "common/system/text.h"
#include "core/jobs/sample/sobol.h"
#include "core/runtime/folder/json.h"

typedef struct axis {
    mv_range range;
    mv_sobol_axis sobol;
    uint32_t sobol_shift;
    double cycles_per_point, first_phase; /* of a wave; phases are in cycles */
    double hold;                          /* while another electrode is swept */
} axis;

typedef double voltage_function(const mv_pattern *pattern, uint64_t index, size_t electrode);

struct mv_pattern {
    const mv_value *options;
    voltage_function *voltage;
    double resolution;
    uint64_t length;
    mv_random draws, reference_draws;
    uint64_t shift_every;
    GArray *swept; /* the electrodes of the IV curves; empty for other patterns */
    uint64_t steps, curve_length;
    size_t electrodes;
    axis axes[];
};

static double volts_at(const mv_pattern *pattern, size_t electrode, double share) {
    const mv_range range = pattern->axes[electrode].range;
    const double volts = mv_nearest_microvolt(range.low + share * (range.high - range.low));
    return mv_nearest_step(CLAMP(volts, range.low, range.high), pattern->resolution, range) +
           0.0; /* never -0 */
}

static double draw(const mv_pattern *pattern, mv_random stream, uint64_t index, size_t electrode) {
    stream.position = index * pattern->electrodes + electrode;
    return mv_random_uniform(&stream);
}

static double uniform_voltage(const mv_pattern *pattern, uint64_t index, size_t electrode) {
    return volts_at(pattern, electrode, draw(pattern, pattern->draws, index, electrode));
}

static double sobol_voltage(const mv_pattern *pattern, uint64_t index, size_t electrode) {
    const axis *own = &pattern->axes[electrode];
    const uint32_t bits = mv_sobol_coordinate(&own->sobol, (uint32_t)index) ^ own->sobol_shift;
    return volts_at(pattern, electrode, ldexp(bits, -MV_SOBOL_BITS));
}

/* How far through its cycle a wave is, from 0 to 1. */
static double phase_at(const mv_pattern *pattern, uint64_t index, size_t electrode) {
    const axis *own = &pattern->axes[electrode];
    const uint64_t shifts = pattern->shift_every ? index / pattern->shift_every : 0;
    const double start =
        shifts ? draw(pattern, pattern->draws, shifts, electrode) : own->first_phase;
    const double cycles = start + own->cycles_per_point * (double)index;
    return cycles - floor(cycles);
}

static double sine_voltage(const mv_pattern *pattern, uint64_t index, size_t electrode) {
    const double angle = 2 * G_PI * phase_at(pattern, index, electrode);
    return volts_at(pattern, electrode, (1 + sin(angle)) / 2);
}

/* Has its peaks where the sine has them. */
static double triangle_voltage(const mv_pattern *pattern, uint64_t index, size_t electrode) {
    const double since_trough = fmod(phase_at(pattern, index, electrode) + 0.25, 1.0);
    return volts_at(pattern, electrode, 1 - fabs(2 * since_trough - 1));
}

static double iv_voltage(const mv_pattern *pattern, uint64_t index, size_t electrode) {
    if (electrode != g_array_index(pattern->swept, size_t, index / pattern->curve_length)) {
        return pattern->axes[electrode].hold;
    }
    const uint64_t along = index % pattern->curve_length;
    const uint64_t step = along < pattern->steps ? along : pattern->curve_length - 1 - along;
    return volts_at(pattern, electrode, (double)step / (double)(pattern->steps - 1));
}

static mv_status prepare_sobol(mv_pattern *pattern, mv_error *error) {
    if (pattern->electrodes > MV_SOBOL_DIMENSIONS) {
        return mv_fail_at(error, mv_get(pattern->options, "pattern"),
                          "the pattern sobol takes up to %d electrodes, not %zu; use uniform",
                          MV_SOBOL_DIMENSIONS, pattern->electrodes);
    }
    for (size_t i = 0; i < pattern->electrodes; i++) {
        pattern->axes[i].sobol = mv_sobol_axis_of(i);
        pattern->axes[i].sobol_shift = (uint32_t)mv_random_bits(&pattern->draws);
    }
    return MV_OK;
}

static uint32_t next_prime(uint32_t number) {
    for (bool prime = false; !prime;) {
        number++;
        prime = true;
        for (uint32_t divisor = 2; prime && divisor * divisor <= number; divisor++) {
            prime = number % divisor != 0;
        }
    }
    return number;
}

static mv_status check_one_each(const mv_pattern *pattern, const mv_value *list, const char *key,
                                mv_error *error) {
    return !list || list->count == pattern->electrodes
               ? MV_OK
               : mv_fail_at(error, list, "%s has %zu values, but the device has %zu electrodes",
                            key, list->count, pattern->electrodes);
}

static mv_status prepare_waves(mv_pattern *pattern, mv_error *error) {
    const mv_value *wave = mv_get(pattern->options, "wave");
    const mv_value *primes = mv_get(wave, "primes"), *phases = mv_get(wave, "phases");
    MV_TRY(check_one_each(pattern, primes, "sample.wave.primes", error));
    MV_TRY(check_one_each(pattern, phases, "sample.wave.phases", error));
    pattern->shift_every = mv_get_size(wave, "shift_every");
    uint32_t prime = 1;
    for (size_t i = 0; i < pattern->electrodes; i++) {
        prime = next_prime(prime);
        pattern->axes[i].cycles_per_point =
            sqrt(primes ? primes->items[i]->real : prime) / mv_get_real(wave, "period");
        pattern->axes[i].first_phase = phases ? phases->items[i]->real / (2 * G_PI) : 0.0;
        for (size_t j = 0; primes && j < i; j++) {
            if (primes->items[j]->real == primes->items[i]->real) {
                return mv_fail_at(error, primes->items[i],
                                  "sample.wave.primes has %s twice, so electrodes %zu and %zu "
                                  "would move together",
                                  primes->items[i]->text, j, i);
            }
        }
    }
    return MV_OK;
}

static mv_status choose_holds(mv_pattern *pattern, const mv_value *hold, mv_error *error) {
    if (hold && hold->count != 1) {
        MV_TRY(check_one_each(pattern, hold, "sample.iv.hold", error));
    }
    for (size_t i = 0; i < pattern->electrodes; i++) {
        axis *own = &pattern->axes[i];
        const mv_value *given = hold ? hold->items[i % hold->count] : NULL;
        own->hold = CLAMP(given ? given->real : 0.0, own->range.low, own->range.high);
        if (given && own->hold != given->real) {
            return mv_fail_at(error, given,
                              "sample.iv.hold is %s V, outside electrode %zu's range of %s to %s V",
                              given->text, i, mv_format_real(own->range.low).text,
                              mv_format_real(own->range.high).text);
        }
        own->hold = mv_nearest_step(own->hold, pattern->resolution, own->range);
    }
    return MV_OK;
}

static mv_status prepare_iv(mv_pattern *pattern, mv_error *error) {
    const mv_value *iv = mv_get(pattern->options, "iv"), *chosen = mv_get(iv, "electrodes");
    if (chosen && chosen->count == 0) {
        return mv_fail_at(error, chosen, "sample.iv.electrodes is empty");
    }
    for (size_t i = 0; i < (chosen ? chosen->count : pattern->electrodes); i++) {
        const size_t electrode = chosen ? (size_t)chosen->items[i]->integer : i;
        if (chosen && electrode >= pattern->electrodes) {
            return mv_fail_at(error, chosen->items[i],
                              "sample.iv.electrodes has %zu, but the electrodes are 0 to %zu",
                              electrode, pattern->electrodes - 1);
        }
        g_array_append_val(pattern->swept, electrode);
    }
    pattern->steps = mv_get_size(iv, "steps");
    pattern->curve_length = pattern->steps * (mv_get_bool(iv, "both_ways") ? 2 : 1);
    pattern->length = pattern->swept->len * pattern->curve_length;
    return choose_holds(pattern, mv_get(iv, "hold"), error);
}

static const struct kind {
    const char *name;
    voltage_function *voltage;
    mv_status (*prepare)(mv_pattern *pattern, mv_error *error);
} KINDS[] = {{"uniform", uniform_voltage, NULL},
             {"sobol", sobol_voltage, prepare_sobol},
             {"sine", sine_voltage, prepare_waves},
             {"triangle", triangle_voltage, prepare_waves},
             {"iv", iv_voltage, prepare_iv}};

mv_status mv_pattern_new(const mv_host *host, const mv_value *options, uint64_t seed,
                         const mv_device_info *info, double resolution, mv_pattern **pattern,
                         mv_error *error) {
    const struct kind *kind = KINDS; /* the option table allows no other name */
    while (strcmp(kind->name, mv_get_text(options, "pattern")) != 0) {
        kind++;
    }
    mv_pattern *made = *pattern = g_malloc0(sizeof *made + info->electrodes * sizeof(axis));
    *made = (mv_pattern){.options = options,
                         .voltage = kind->voltage,
                         .resolution = resolution,
                         .length = mv_get_size(options, "points"),
                         .draws = mv_random_stream(host, seed, "sample"),
                         .reference_draws = mv_random_stream(host, seed, "sample reference"),
                         .swept = g_array_new(FALSE, FALSE, sizeof(size_t)),
                         .electrodes = info->electrodes};
    for (size_t i = 0; i < info->electrodes; i++) {
        made->axes[i].range = info->ranges[i];
    }
    return kind->prepare ? kind->prepare(made, error) : MV_OK;
}

void mv_pattern_free(mv_pattern *pattern) {
    if (pattern) {
        g_array_unref(pattern->swept);
        g_free(pattern);
    }
}

uint64_t mv_pattern_length(const mv_pattern *pattern) {
    return pattern->length;
}

void mv_pattern_point(const mv_pattern *pattern, uint64_t index, double *volts) {
    for (size_t i = 0; i < pattern->electrodes; i++) {
        volts[i] = pattern->voltage(pattern, index, i);
    }
}

void mv_pattern_reference(const mv_pattern *pattern, size_t index, size_t count, double *volts) {
    if (pattern->swept->len > 0) {
        mv_pattern_point(pattern, index * pattern->length / count, volts);
        return;
    }
    for (size_t i = 0; i < pattern->electrodes; i++) {
        volts[i] = volts_at(pattern, i, draw(pattern, pattern->reference_draws, index, i));
    }
}

void mv_pattern_describe(const mv_pattern *pattern, json_t *result) {
    json_object_set_new(result, "pattern", json_string(mv_get_text(pattern->options, "pattern")));
    if (pattern->swept->len == 0) {
        return;
    }
    json_t *swept = mv_json_sizes(&g_array_index(pattern->swept, size_t, 0), pattern->swept->len);
    json_object_set_new(result, "iv",
                        json_pack("{so sI}", "electrodes", swept, "points_per_curve",
                                  (json_int_t)pattern->curve_length));
}
