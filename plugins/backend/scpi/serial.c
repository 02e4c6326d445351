#include "serial.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <termios.h>
#include <unistd.h>

static speed_t speed_of(int64_t baud) {
    static const struct {
        int64_t baud;
        speed_t speed;
    } speeds[] = {{1200, B1200},     {2400, B2400},     {4800, B4800},    {9600, B9600},
                  {19200, B19200},   {38400, B38400},   {57600, B57600},  {115200, B115200},
                  {230400, B230400}, {460800, B460800}, {921600, B921600}};
    size_t i = 0;
    while (speeds[i].baud != baud && i + 1 < G_N_ELEMENTS(speeds)) {
        i++;
    }
    return speeds[i].speed;
}

static bool configure(int descriptor, int64_t baud) {
    struct termios settings;
    if (tcgetattr(descriptor, &settings) != 0) {
        return false;
    }
    cfmakeraw(&settings);
    settings.c_iflag &= ~(tcflag_t)IXOFF;
    /* Without HUPCL, closing the port leaves DTR up; some controllers restart when it drops. */
    settings.c_cflag &= ~(tcflag_t)(CSTOPB | CRTSCTS | HUPCL);
    settings.c_cflag |= CLOCAL | CREAD;
    return cfsetspeed(&settings, speed_of(baud)) == 0 &&
           tcsetattr(descriptor, TCSANOW, &settings) == 0 && tcflush(descriptor, TCIOFLUSH) == 0;
}

mv_status scpi_serial_open(const char *path, int64_t baud, int *descriptor, mv_error *error) {
    const int port = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (port < 0) {
        return mv_fail(error, MV_FAILED, "cannot open the serial port %s: %s", path,
                       g_strerror(errno));
    }
    if (!configure(port, baud)) {
        mv_error_set(error, "cannot use %s as a serial port: %s", path, g_strerror(errno));
        close(port);
        return MV_BAD_INPUT;
    }
    *descriptor = port;
    return MV_OK;
}
