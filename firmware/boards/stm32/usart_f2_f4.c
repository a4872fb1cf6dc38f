/* The USART of the STM32F2 and F4. */
#include "hal.h"
#include "stm32.h"

#define USART_SR REGISTER(UART + 0x00)
#define USART_DR REGISTER(UART + 0x04)
#define USART_BRR REGISTER(UART + 0x08)
#define USART_CR1 REGISTER(UART + 0x0C)

#define USART_SR_ORE (1u << 3)
#define USART_SR_RXNE (1u << 5)
#define USART_SR_TC (1u << 6)
#define USART_SR_TXE (1u << 7)
#define USART_CR1_RE (1u << 2)
#define USART_CR1_TE (1u << 3)
#define USART_CR1_UE (1u << 13)

#define DIVISOR ((BOARD_CLOCK_HZ + BOARD_BAUD / 2) / BOARD_BAUD)
_Static_assert(DIVISOR >= 16 && DIVISOR <= 0xFFFF, "the USART cannot make this baud rate");

void stm32_start_uart(void) {
    USART_BRR = DIVISOR;
    USART_CR1 = USART_CR1_UE | USART_CR1_TE | USART_CR1_RE;
}

/* Reading the status and then the data also clears an overrun. */
int hal_read(void) {
    return USART_SR & (USART_SR_RXNE | USART_SR_ORE) ? (int)(USART_DR & 0xFF) : -1;
}

/* The byte has left when this returns, so neither a reset nor a measurement overlaps it. */
void hal_write(uint8_t byte) {
    while (!(USART_SR & USART_SR_TXE)) {
    }
    USART_DR = byte;
    while (!(USART_SR & USART_SR_TC)) {
    }
}
