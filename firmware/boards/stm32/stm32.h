/* What the STM32 boards share. A board file lists hal.c, one clock_*.c and one usart_*.c, and
 * defines UART, UART_FUNCTION (the pins' alternate function), TX_PIN, RX_PIN and MARKER_PIN.
 *
 * Registers and bits have the names that ST's device headers give them. */
#ifndef PQO_FIRMWARE_STM32_H
#define PQO_FIRMWARE_STM32_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(uintptr_t)(address))

/* A pin is 16 times its port's index, plus its number. */
#define PA(number) (0x00u + (number))
#define PB(number) (0x10u + (number))
#define PC(number) (0x20u + (number))
#define PD(number) (0x30u + (number))
#define PE(number) (0x40u + (number))
#define PF(number) (0x50u + (number))
#define PG(number) (0x60u + (number))

#define USART2_BASE 0x40004400u
#define USART3_BASE 0x40004800u
#define LPUART1_BASE 0x40008000u /* the L4 alone has it */

/* Peripherals lie 1 KiB apart, and their clocks' enable bits are in the same order. */
#define PERIPHERAL_BYTES 0x400u
#define APB1PERIPH_BASE 0x40000000u
#define UART_INDEX ((UART - APB1PERIPH_BASE) / PERIPHERAL_BYTES)

#define HSI_HZ 16000000

/* Runs the core and its buses at BOARD_CLOCK_HZ, and gives UART its clock. The flash stays as a
 * reset leaves it, with no wait state. */
void stm32_start_clocks(void);

/* Gives a port (0 is A) its clock and its supply, and returns its address. */
uint32_t stm32_start_port(uint32_t port);

void stm32_start_uart(void);

static inline void stm32_modify(volatile uint32_t *reg, uint32_t mask, uint32_t value) {
    *reg = (*reg & ~mask) | value;
    (void)*reg; /* a peripheral must not be touched until its enable bit has arrived */
}

static inline void stm32_set(volatile uint32_t *reg, uint32_t bits) {
    stm32_modify(reg, bits, bits);
}

/* Gives up after some tens of milliseconds, since QEMU has no clock tree. A chip that is left on
 * the wrong clock has the wrong baud rate too, so it cannot report a wrong number. */
static inline void stm32_await(const volatile uint32_t *reg, uint32_t mask, uint32_t value) {
    for (int tries = 0; tries < 100000 && (*reg & mask) != value; tries++) {
    }
}

#endif
