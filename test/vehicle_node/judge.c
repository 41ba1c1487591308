// opendbc's safety model, as a library that ctypes can call.
#include <stdbool.h>
#include <string.h>

#include "opendbc/safety/tests/libsafety/fake_stm.h"
#include "opendbc/safety/can.h"
#include "opendbc/safety/safety.h"

bool judge(bool sent, uint32_t microseconds, int id, const char *data, int length) {
  CANPacket_t packet = {.addr = id, .data_len_code = length};
  memcpy(packet.data, data, length);
  timer_cnt = microseconds;
  return sent ? safety_tx_hook(&packet) : safety_rx_hook(&packet);
}
