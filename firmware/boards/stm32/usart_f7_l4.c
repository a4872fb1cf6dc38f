/* The USART of the STM32F7 and L4, and the L4's LPUART, which differs only in its divisor. */
#include "hal.h"
#include "stm32.h"

#define USART_CR1 REGISTER(UART + 0x00)
#define USART_CR3 REGISTER(UART + 0x08)
#define USART_BRR REGISTER(UART + 0x0C)
#define USART_ISR REGISTER(UART + 0x1C)
#define USART_RDR REGISTER(UART + 0x24)
#define USART_TDR REGISTER(UART + 0x28)

#define USART_CR1_UE (1u << 0)
#define USART_CR1_RE (1u << 2)
#define USART_CR1_TE (1u << 3)
#define USART_CR3_OVRDIS (1u << 12)
#define USART_ISR_RXNE (1u << 5)
#define USART_ISR_TC (1u << 6)
#define USART_ISR_TXE (1u << 7)

#if UART == LPUART1_BASE
#define DIVISOR ((256ull * BOARD_CLOCK_HZ + BOARD_BAUD / 2) / BOARD_BAUD)
_Static_assert(DIVISOR >= 0x300 && DIVISOR <= 0xFFFFF, "the LPUART cannot make this baud rate");
#else
#define DIVISOR ((BOARD_CLOCK_HZ + BOARD_BAUD / 2) / BOARD_BAUD)
_Static_assert(DIVISOR >= 16 && DIVISOR <= 0xFFFF, "the USART cannot make this baud rate");
#endif

void stm32_start_uart(void) {
    USART_BRR = DIVISOR;
    USART_CR3 = USART_CR3_OVRDIS; /* an overrun loses a byte, and does not stop the receiver */
    USART_CR1 = USART_CR1_UE | USART_CR1_TE | USART_CR1_RE;
}

int hal_read(void) {
    return USART_ISR & USART_ISR_RXNE ? (int)(USART_RDR & 0xFF) : -1;
}

/* The byte has left when this returns, so neither a reset nor a measurement overlaps it. */
void hal_write(uint8_t byte) {
    while (!(USART_ISR & USART_ISR_TXE)) {
    }
    USART_TDR = byte;
    while (!(USART_ISR & USART_ISR_TC)) {
    }
}
