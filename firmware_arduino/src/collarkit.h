// collarkit: activity recognition for pet collars, in portable C99 with no heap. Only the lesson
// uses floats.
//
// The top level of src/ holds the headers that sketches include: this one, the lesson's
// (ck_lesson.h), and the glue for each board (ck_uno.h, ck_samd21.h, ck_nina.h and ck_wire.h). The
// folders hold the rest. An export has only the files that it uses.
//
//   pipeline/   turns samples into a label: windows, features, class scores and event counts
//   sensors/    the motion sensors' drivers, and the polling and fault recovery that they share
//   common/     what both firmwares use: the line protocol, the tracker and the current minute
//   collar/     the collar firmware: its log in flash, its radio and the radio's encryption
//   classroom/  the classroom firmware: teaching on the board, LEDs and the day's totals
//   boards/     hardware details behind the top-level headers
#ifndef COLLARKIT_H
#define COLLARKIT_H

#ifdef __cplusplus
extern "C" {
#endif

#include "classroom/ck_classroom.h"
#include "collar/ck_collar.h"
#include "pipeline/ck_bursts.h"
#include "pipeline/ck_context.h"
#include "pipeline/ck_flash.h"
#include "pipeline/ck_gravity.h"
#include "pipeline/ck_packed.h"
#include "pipeline/ck_spectrum.h"
#include "pipeline/ck_stillness.h"
#include "pipeline/ck_tilt.h"

#ifdef __cplusplus
}
#endif

#endif
