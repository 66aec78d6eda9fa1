#include "ck_pipeline.h"

#include "ck_flash.h"

CK_NOINLINE ck_answer_t ck_model_answer(const ck_model_t *model) {
  model->measure(model->window, model->features);
  ck_answer_t answer = model->classify(model->features);
  if (model->rules) model->rules(model->window, &answer);
  return answer;
}
