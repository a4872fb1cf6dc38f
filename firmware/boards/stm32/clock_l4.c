/* The clocks of the STM32L4+, straight from the internal 16 MHz oscillator. The chip starts in
 * voltage range 1, where zero wait states end at 20 MHz. */
#include "stm32.h"

#define RCC_CR REGISTER(0x40021000)
#define RCC_CFGR REGISTER(0x40021008)
#define RCC_AHB2ENR REGISTER(0x4002104C)
#define RCC_APB1ENR1 REGISTER(0x40021058)
#define RCC_APB1ENR2 REGISTER(0x4002105C)
#define PWR_CR2 REGISTER(0x40007004)
#define GPIOA_BASE 0x48000000u

#define RCC_CR_HSION (1u << 8)
#define RCC_CR_HSIRDY (1u << 10)
#define RCC_CFGR_SW 3u
#define RCC_CFGR_SW_HSI 1u
#define RCC_CFGR_SWS (3u << 2)
#define RCC_CFGR_SWS_HSI (1u << 2)
#define RCC_APB1ENR1_PWREN (1u << 28)
#define PWR_CR2_IOSV (1u << 9)

_Static_assert(BOARD_CLOCK_HZ == HSI_HZ, "clock_l4.c needs a clock_hz of 16 MHz");
_Static_assert(UART_INDEX < 64, "clock_l4.c needs a UART on APB1");

void stm32_start_clocks(void) {
    stm32_set(&RCC_CR, RCC_CR_HSION);
    stm32_await(&RCC_CR, RCC_CR_HSIRDY, RCC_CR_HSIRDY);
    stm32_modify(&RCC_CFGR, RCC_CFGR_SW, RCC_CFGR_SW_HSI);
    stm32_await(&RCC_CFGR, RCC_CFGR_SWS, RCC_CFGR_SWS_HSI);
    stm32_set(UART_INDEX < 32 ? &RCC_APB1ENR1 : &RCC_APB1ENR2, 1u << UART_INDEX % 32);
}

uint32_t stm32_start_port(uint32_t port) {
    if (port ==
        PG(0) / 16) { /* it has a supply of its own, and is cut off until that is declared */
        stm32_set(&RCC_APB1ENR1, RCC_APB1ENR1_PWREN);
        stm32_set(&PWR_CR2, PWR_CR2_IOSV);
    }
    stm32_set(&RCC_AHB2ENR, 1u << port);
    return GPIOA_BASE + port * PERIPHERAL_BYTES;
}
