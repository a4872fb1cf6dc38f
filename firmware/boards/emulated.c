/* The emulator's chip, whose one peripheral is a serial port with a marker pin. */
#include "hal.h"

typedef struct {
    uint32_t data, byte_waiting, marker;
} port;

#define PORT ((volatile port *)0x40000000)

void hal_init(void) {
    PORT->marker = 0;
}

int hal_read(void) {
    return PORT->byte_waiting & 1 ? (int)(PORT->data & 0xFF) : -1;
}

void hal_wait(void) {
    __asm__ volatile("wfi");
}

void hal_write(uint8_t byte) {
    PORT->data = byte;
}

void hal_marker(int level) {
    PORT->marker = (uint32_t)level;
}
