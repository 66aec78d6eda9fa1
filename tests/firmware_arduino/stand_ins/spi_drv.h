// Stands in for Arduino_SpiNINA.
#pragma once

struct SpiDrv {
  static void end() {}
};
