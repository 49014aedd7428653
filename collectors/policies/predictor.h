/* Predicts the next value of a series, such as a rate or a pause time, from an exponentially
 * weighted mean and mean absolute deviation. A zeroed predictor has no samples. Not thread-safe. */
#ifndef GCLAB_POLICIES_PREDICTOR_H
#define GCLAB_POLICIES_PREDICTOR_H

enum { GC_PREDICTOR_WINDOW_SAMPLES = 4 };

struct gc_predictor {
    double mean, deviation;
    unsigned samples; /* saturates at GC_PREDICTOR_WINDOW_SAMPLES */
};

/* The new sample has the weight 1 / `samples`. The mean is therefore arithmetic until the window is
 * full, and the initial zero has no weight. */
static inline void gc_predictor_add_sample(struct gc_predictor *predictor, double sample)
{
    if (predictor->samples < GC_PREDICTOR_WINDOW_SAMPLES)
        predictor->samples++;
    double error = sample - predictor->mean;
    predictor->mean += error / predictor->samples;
    if (predictor->samples > 1)
        predictor->deviation += (__builtin_fabs(error) - predictor->deviation) / predictor->samples;
}

static inline double gc_predict_value(const struct gc_predictor *predictor,
                                      double margin_deviations)
{
    return predictor->mean + margin_deviations * predictor->deviation;
}

#endif
