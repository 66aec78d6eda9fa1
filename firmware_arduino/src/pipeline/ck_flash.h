// Macros that keep constants in flash, and that control inlining. Without CK_FLASH, an AVR copies
// every constant to RAM, of which it has only 2 KB.
#ifndef CK_FLASH_H
#define CK_FLASH_H

#include <stdint.h>
#include <string.h>

#ifdef __AVR__
#include <avr/pgmspace.h>
#define CK_FLASH PROGMEM
#define CK_TEXT(text) PSTR(text)
#define CK_FLASH_COPY memcpy_P
#define CK_FLASH_BYTE(address) pgm_read_byte(address)
#define CK_FLASH_INT16(address) ((int16_t)pgm_read_word(address))
#else
#define CK_FLASH
#define CK_TEXT(text) (text)
#define CK_FLASH_COPY memcpy
#define CK_FLASH_BYTE(address) (*(const uint8_t *)(address))
#define CK_FLASH_INT16(address) (*(address))
#endif

// Prevents inlining. Inlined trees outgrow the reach of an AVR's branch instructions, and the stack
// frames of inlined functions add up.
#define CK_NOINLINE __attribute__((noinline))

// Optimises an inner loop for speed. Arduino optimises for size, which slows these loops by a third
// on a Cortex-M0+. "no-ivopts" stops the compiler from undoing CK_EACH_OFFSET. That processor gains
// nothing from scheduling, which moves the work of one branch to where both pay for it.
// CK_UNROLLED unrolls loops of fixed length.
#if defined(__arm__) && !defined(__clang__)
#define CK_FAST __attribute__((optimize("O2", "no-ivopts", "no-schedule-insns")))
#define CK_UNROLLED __attribute__((optimize("O3")))
#else
#define CK_FAST
#define CK_UNROLLED
#endif

#define CK_RARELY(condition) __builtin_expect(condition, 0)

#define CK_INLINE __attribute__((always_inline)) static inline

// Forces inlining, except on an AVR, which has no flash to spare for the copies.
#ifdef __AVR__
#define CK_LOOP_INLINE static inline
#else
#define CK_LOOP_INLINE CK_INLINE
#endif

// The value that lies `offset` bytes into an array. A Cortex-M0+ loads a signed 16-bit value only
// from the sum of two registers, so a loop is quickest if it counts bytes, down to zero.
#define CK_AT(values, offset) (*(__typeof__(&*(values)))((uintptr_t)(values) + (size_t)(offset)))
#define CK_EACH_OFFSET(offset, count) for (int offset = 2 * (int)(count); (offset -= 2) >= 0;)

// Reads a word from flash, and moves on to the next.
CK_INLINE uint16_t ck_flash_next(const uint16_t **at) {
#ifdef __AVR__
  uint16_t word;
  __asm__("lpm %A0, Z+ \n lpm %B0, Z+" : "=r"(word), "+z"(*at));
  return word;
#else
  return *(*at)++;
#endif
}

// Returns string number `index` from a run of zero-terminated strings in flash.
static inline const char *ck_flash_text(const char *texts, uint8_t index) {
  while (index) {
    if (!CK_FLASH_BYTE(texts++)) index--;
  }
  return texts;
}

#endif
