// Takes the place of a generated ck_model.c, around the one function that is to be measured.
#include "ck_model.h"

#ifdef MEASURE
void MEASURE(const ck_window_t *window, int16_t *features);
#else
static void MEASURE(const ck_window_t *window, int16_t *features) { (void)window, (void)features; }
#endif

#ifdef CLASSIFY
ck_answer_t CLASSIFY(const int16_t *features);
#else
static ck_answer_t CLASSIFY(const int16_t *features) { return (ck_answer_t){!*features, 0}; }
#endif

static int16_t samples[CK_MODEL_AXES * CK_MODEL_WINDOW], features[CK_MODEL_FEATURES];

static ck_window_t window = {
    {CK_MODEL_AXES, 104, 16, 0, 2000}, CK_MODEL_WINDOW, CK_MODEL_WINDOW / 4, samples, 0, 0,
};

const ck_model_t ck_model = {
    .feature_count = CK_MODEL_FEATURES,
    .window = &window,
    .features = features,
    .measure = MEASURE,
    .classify = CLASSIFY,
};
