#include "core/search/verdict/reader.h"

static size_t side_of(const mv_threshold *threshold, double output) {
    return (output > threshold->level) != threshold->inverted;
}

size_t mv_decoder_class(const mv_decoder *decoder, const double *outputs) {
    if (decoder->thresholds) {
        return side_of(decoder->thresholds, *outputs);
    }
    size_t largest = 0;
    for (size_t i = 1; i < decoder->width; i++) {
        largest = outputs[i] > outputs[largest] ? i : largest;
    }
    return largest;
}

double mv_decoder_rightness(const mv_decoder *decoder, const double *outputs, double target) {
    if (!decoder->thresholds) {
        const size_t class = mv_decoder_class(decoder, outputs);
        return isfinite(outputs[class]) && class == (size_t)target;
    }
    size_t right = 0;
    for (size_t i = 0; i < decoder->width; i++) {
        right += isfinite(outputs[i]) &&
                 side_of(&decoder->thresholds[i], outputs[i]) == mv_class(target);
    }
    return (double)right / (double)decoder->width;
}
