// collarkit: activity recognition for pet collars, in portable C99 with no heap and no floats.
#ifndef COLLARKIT_H
#define COLLARKIT_H

#ifdef __cplusplus
extern "C" {
#endif

#include "classroom/ck_lesson.h"
#include "collar/ck_collar.h"
#include "pipeline/ck_bursts.h"
#include "pipeline/ck_context.h"
#include "pipeline/ck_flash.h"
#include "pipeline/ck_gravity.h"
#include "pipeline/ck_packed.h"
#include "pipeline/ck_spectrum.h"
#include "pipeline/ck_tilt.h"

#ifdef __cplusplus
}
#endif

#endif
