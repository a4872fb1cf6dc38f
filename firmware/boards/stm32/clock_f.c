/* The clocks of the STM32F2, F4 and F7. The PLL runs from the internal oscillator, so that no
 * crystal or solder bridge matters. */
#include "stm32.h"

#define RCC_CR REGISTER(0x40023800)
#define RCC_PLLCFGR REGISTER(0x40023804)
#define RCC_CFGR REGISTER(0x40023808)
#define RCC_AHB1ENR REGISTER(0x40023830)
#define RCC_APB1ENR REGISTER(0x40023840)
#define GPIOA_BASE 0x40020000u

#define RCC_CR_PLLON (1u << 24)
#define RCC_CR_PLLRDY (1u << 25)
#define RCC_PLLCFGR_PLLM 0x3Fu
#define RCC_PLLCFGR_PLLN (0x1FFu << 6)
#define RCC_PLLCFGR_PLLP (3u << 16)
#define RCC_PLLCFGR_PLLSRC (1u << 22)
#define RCC_PLLCFGR_PLLQ (0xFu << 24)
#define RCC_CFGR_SW 3u
#define RCC_CFGR_SW_PLL 2u
#define RCC_CFGR_SWS (3u << 2)
#define RCC_CFGR_SWS_PLL (2u << 2)

/* 16 MHz / M is 1 MHz. That times N is the VCO, which P = 8 divides for the core, and Q for the
 * unused USB clock, which must stay under 48 MHz. */
#define PLL_M 16u
#define PLL_N (8u * (BOARD_CLOCK_HZ / 1000000))
#define PLL_P_FIELD 3u
#define PLL_Q 5u

/* The F2's VCO needs 192 MHz or more. Zero wait states end at 30 MHz, which the oscillator's error
 * must not cross. */
_Static_assert(BOARD_CLOCK_HZ % 1000000 == 0 && BOARD_CLOCK_HZ >= 24000000 &&
                   BOARD_CLOCK_HZ <= 29000000,
               "clock_f.c needs a clock_hz of 24 to 29 whole MHz");
_Static_assert(UART_INDEX < 32, "clock_f.c needs a UART on APB1");

#ifdef ENABLE_M7_CACHES
#define SCB_CCR REGISTER(0xE000ED14)
#define SCB_CCSIDR REGISTER(0xE000ED80)
#define SCB_CSSELR REGISTER(0xE000ED84)
#define SCB_ICIALLU REGISTER(0xE000EF50)
#define SCB_DCISW REGISTER(0xE000EF60)
#define SCB_CCR_DC_Msk (1u << 16)
#define SCB_CCR_IC_Msk (1u << 17)
#define SCB_CCSIDR_NUMSETS_Pos 13
#define SCB_CCSIDR_ASSOCIATIVITY_Pos 3
#define SCB_DCISW_SET_Pos 5
#define SCB_DCISW_WAY_Pos 30

static void barrier(void) {
    __asm__ volatile("dsb\n\tisb" ::: "memory");
}

/* The F7 reads flash over AXI, which is slow even with no wait state. The caches hold noise after
 * a reset, so they are emptied first. */
static void enable_caches(void) {
    SCB_CSSELR = 0;
    barrier();
    uint32_t last_set = SCB_CCSIDR >> SCB_CCSIDR_NUMSETS_Pos & 0x7FFF;
    uint32_t last_way = SCB_CCSIDR >> SCB_CCSIDR_ASSOCIATIVITY_Pos & 0x3FF;
    for (uint32_t set = 0; set <= last_set; set++) {
        for (uint32_t way = 0; way <= last_way; way++) {
            SCB_DCISW = set << SCB_DCISW_SET_Pos | way << SCB_DCISW_WAY_Pos;
        }
    }
    SCB_ICIALLU = 0;
    barrier();
    SCB_CCR |= SCB_CCR_DC_Msk | SCB_CCR_IC_Msk;
    barrier();
}
#endif

void stm32_start_clocks(void) {
    stm32_modify(&RCC_PLLCFGR,
                 RCC_PLLCFGR_PLLM | RCC_PLLCFGR_PLLN | RCC_PLLCFGR_PLLP | RCC_PLLCFGR_PLLSRC |
                     RCC_PLLCFGR_PLLQ,
                 PLL_M | PLL_N << 6 | PLL_P_FIELD << 16 | PLL_Q << 24);
    stm32_set(&RCC_CR, RCC_CR_PLLON);
    stm32_await(&RCC_CR, RCC_CR_PLLRDY, RCC_CR_PLLRDY);
    stm32_modify(&RCC_CFGR, RCC_CFGR_SW, RCC_CFGR_SW_PLL); /* the buses stay undivided */
    stm32_await(&RCC_CFGR, RCC_CFGR_SWS, RCC_CFGR_SWS_PLL);
    stm32_set(&RCC_APB1ENR, 1u << UART_INDEX);
#ifdef ENABLE_M7_CACHES
    enable_caches();
#endif
}

uint32_t stm32_start_port(uint32_t port) {
    stm32_set(&RCC_AHB1ENR, 1u << port);
    return GPIOA_BASE + port * PERIPHERAL_BYTES;
}
