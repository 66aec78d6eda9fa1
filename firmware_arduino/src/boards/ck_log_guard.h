// Where the log lies in a SAMD21's flash, and a check that the sketch ends below it.
//
// Only the linker knows a sketch's size, and a sketch cannot add to the core's linker script. So
// the check is a 31-bit relocation that overflows exactly when the sketch is too large. The
// linker's error then quotes the name of the section, which gives the reason.
#ifndef CK_LOG_GUARD_H
#define CK_LOG_GUARD_H

#include "../collar/ck_log.h"

#define CK_LOG_ADDRESS (0x40000 - CK_LOG_ROWS * CK_LOG_ROW_BYTES)  // the top of the flash

#define CK_QUOTED(text) #text
#define CK_EXPANDED(macro) CK_QUOTED(macro)

// The sketch's code ends at __etext, and its variables' initial values follow. Their size is the
// distance from the start of RAM to __data_end__. The check is in a debugging section, because that
// takes no flash and is not discarded as unused.
__asm__(
    ".pushsection .debug.the_sketch_is_too_large_and_overlaps_the_collars_log, \"\"\n"
    ".reloc ., R_ARM_ABS32, __data_end__\n"
    ".reloc ., R_ARM_PREL31, __etext\n"
    ".word 0x3FFFFFFF - 0x20000000 - " CK_EXPANDED(CK_LOG_ADDRESS) "\n"
    ".popsection\n");

#endif
