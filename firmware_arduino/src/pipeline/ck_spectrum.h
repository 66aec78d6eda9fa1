// The power spectrum of a channel, less its mean, padded with zeros to a power of two.
#ifndef CK_SPECTRUM_H
#define CK_SPECTRUM_H

#include "ck_statistics.h"

typedef struct {
  const int32_t *power;  // only bins 1 to size / 2 are valid
  uint32_t total;
  uint16_t size;
  uint8_t rate_hz;
} ck_spectrum_t;

// The FFT's size for `count` values: the next power of two, and at least 4.
uint16_t ck_spectrum_size(uint16_t count);

// `work` must hold twice the FFT's size in values, and stay untouched while the spectrum is in use.
void ck_find_spectrum(ck_spectrum_t *spectrum, ck_channel_t *channel, int32_t *work);

// These three statistics are 0 for a constant channel.
int16_t ck_dominant_frequency(const ck_spectrum_t *spectrum);  // hundredths of a hertz

// The share of the power at or above `low_hz` and below `high_hz`, in thousandths.
int16_t ck_band_energy(const ck_spectrum_t *spectrum, uint8_t low_hz, uint8_t high_hz);

// In thousandths: 0 for one pure tone, 1000 for the same power in every bin.
int16_t ck_spectral_entropy(const ck_spectrum_t *spectrum);

#endif
