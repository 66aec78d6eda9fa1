// The classroom firmware on an Arduino UNO, with a model that was trained on a computer.
// ck_lesson.h is for teaching on the board.
#ifndef CK_UNO_H
#define CK_UNO_H

#include "boards/ck_uno_board.h"

namespace ck_uno {

// Call from setup(), after wire(). Then call run() from loop().
template <size_t CLASSES>
void begin(const ck_model_t &model, const uint8_t (&leds)[CLASSES]) {
  static uint16_t minuteMs[CLASSES + 1];
  static uint32_t todayMs[CLASSES + 1];
  classroom.hooks = ck_trained_hooks(leds);
  classroom.tracker.firmware = CK_TEXT("uno");
  classroom.tracker.model = &model;
  classroom.minute.label_ms = minuteMs;
  classroom.today.label_ms = todayMs;
  ck_classroom_begin(&classroom);
}

}  // namespace ck_uno

#endif
