/* Serial ports: raw, 8 data bits, no parity, one stop bit, no flow control. */
#ifndef MV_SCPI_SERIAL_H
#define MV_SCPI_SERIAL_H

#include <matevo/status.h>

#define SCPI_BAUD_RATES "1200|2400|4800|9600|19200|38400|57600|115200|230400|460800|921600"

/* `baud` is one of SCPI_BAUD_RATES. The descriptor is non-blocking. */
mv_status scpi_serial_open(const char *path, int64_t baud, int *descriptor, mv_error *error);

#endif
