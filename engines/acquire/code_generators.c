/* The codes are those of the systems' interface documents. What differs from PRN to PRN lies in the
 * tables of data/gnss, whose headers name their columns. See NOTICE.md. */
#include "engines/acquire/code_generators.h"

#include <stdlib.h>
#include <string.h>

#include <gnss_codes.inc>

/* ---- The tables ---- */

/* Returns the text from a column of a PRN's row on. The PRN itself is column 0. */
static const char *field(const char *const *rows, int prn, int column)
{
    while (rows[1] && strtol(*rows, NULL, 10) != prn)
        rows++;
    const char *text = *rows;
    while (column > 0 && *text)
        column -= *text++ == ',';
    return text;
}

static int decimal(const char *const *rows, int prn, int column)
{
    return (int)strtol(field(rows, prn, column), NULL, 10);
}

static uint32_t octal(const char *const *rows, int prn, int column)
{
    return (uint32_t)strtol(field(rows, prn, column), NULL, 8);
}

/* Adds bits that are written as hexadecimal digits, each from its highest bit. */
static void add_hex(uint32_t *bits, int count, const char *digits)
{
    for (int i = 0; i < count; i++) {
        const char digit = digits[i / 4];
        ss_gnss_flip_bit(bits, i,
                         (digit <= '9' ? digit - '0' : digit - 'A' + 10) >> (3 - i % 4) & 1);
    }
}

/* ---- Shift registers. Codes are added modulo 2. ---- */

/* A linear-feedback shift register. Stage k is bit k - 1 of its state. The sum of the stages whose
 * bit k is set in the polynomial enters stage 1. */
typedef struct {
    uint32_t polynomial, state;
    /* The output is the sum of these bits of the state. 0 means the last stage. */
    uint32_t outputs;
    int advance; /* The code starts after this many shifts. */
    int restart; /* The register starts again after this many chips, unless that is 0. */
} shift_register;

#define TAP(k) (1u << (k))
#define STAGE(k) (1u << ((k) - 1))
#define ALL_ONES UINT32_MAX

static void add_register(uint32_t *bits, int count, shift_register r)
{
    const uint32_t outputs = r.outputs ? r.outputs : STAGE(31 - __builtin_clz(r.polynomial));
    uint32_t state = r.state;
    for (int i = -r.advance; i < count; i++) {
        if (i >= 0)
            ss_gnss_flip_bit(bits, i, __builtin_parity(state & outputs));
        state = i + 1 == r.restart && r.restart
                    ? r.state
                    : state << 1 | __builtin_parity(state & r.polynomial >> 1);
    }
}

void ss_gnss_generate_gps_l1ca(int prn, ss_gnss_code *code)
{
    const int chips = code->modulation.chips, g2_delay = decimal(gps_l1ca_rows, prn, 1);
    add_register(code->primary, chips,
                 (shift_register){.polynomial = TAP(3) | TAP(10), .state = ALL_ONES});
    add_register(
        code->primary, chips,
        (shift_register){.polynomial = TAP(2) | TAP(3) | TAP(6) | TAP(8) | TAP(9) | TAP(10),
                         .state = ALL_ONES,
                         .advance = chips - g2_delay});
}

/* This register is of Galois's kind: its output is fed back into several stages. */
void ss_gnss_generate_gps_l2cm(int prn, ss_gnss_code *code)
{
    uint32_t state = octal(gps_l2c_rows, prn, 1);
    for (int i = 0; i < code->modulation.chips; i++) {
        ss_gnss_flip_bit(code->primary, i, state & 1);
        state = state >> 1 ^ (state & 1 ? 0445112474 : 0);
    }
}

/* Register XA is cut one chip short of its 8,191, and XB runs on. */
static void generate_l5(int xb_advance, ss_gnss_code *code)
{
    const uint32_t xa = TAP(9) | TAP(10) | TAP(12) | TAP(13);
    const uint32_t xb = TAP(1) | TAP(3) | TAP(4) | TAP(6) | TAP(7) | TAP(8) | TAP(12) | TAP(13);
    add_register(code->primary, code->modulation.chips,
                 (shift_register){.polynomial = xa, .state = ALL_ONES, .restart = 8190});
    add_register(code->primary, code->modulation.chips,
                 (shift_register){.polynomial = xb, .state = ALL_ONES, .advance = xb_advance});
}

void ss_gnss_generate_gps_l5i(int prn, ss_gnss_code *code)
{
    generate_l5(decimal(gps_l5_rows, prn, 1), code);
}

void ss_gnss_generate_gps_l5q(int prn, ss_gnss_code *code)
{
    generate_l5(decimal(gps_l5_rows, prn, 2), code);
}

static void generate_e5a(uint32_t start, ss_gnss_code *code)
{
    add_register(code->primary, code->modulation.chips,
                 (shift_register){.polynomial = 040503, .state = ALL_ONES});
    add_register(code->primary, code->modulation.chips,
                 (shift_register){.polynomial = 050661, .state = start});
}

void ss_gnss_generate_galileo_e5ai(int prn, ss_gnss_code *code)
{
    generate_e5a(octal(galileo_e5a_rows, prn, 1), code);
}

void ss_gnss_generate_galileo_e5aq(int prn, ss_gnss_code *code)
{
    generate_e5a(octal(galileo_e5a_rows, prn, 2), code);
    add_hex(code->secondary, code->framing.secondary_bits, field(galileo_e5a_rows, prn, 3));
}

/* Each PRN takes the sum of two or three stages of register G2. */
void ss_gnss_generate_beidou_b1i(int prn, ss_gnss_code *code)
{
    const uint32_t start = 01252; /* The even stages are 1. */
    const uint32_t g1 = TAP(1) | TAP(7) | TAP(8) | TAP(9) | TAP(10) | TAP(11);
    const uint32_t g2 = TAP(1) | TAP(2) | TAP(3) | TAP(4) | TAP(5) | TAP(8) | TAP(9) | TAP(11);
    uint32_t stages = 0;
    char *end;
    for (const char *text = field(beidou_b1i_rows, prn, 1); *text; text = end)
        stages |= STAGE(strtol(text, &end, 10));
    add_register(code->primary, code->modulation.chips,
                 (shift_register){.polynomial = g1, .state = start});
    add_register(code->primary, code->modulation.chips,
                 (shift_register){.polynomial = g2, .state = start, .outputs = stages});
}

void ss_gnss_generate_glonass_l1of(int prn, ss_gnss_code *code)
{
    (void)prn;
    add_register(
        code->primary, code->modulation.chips,
        (shift_register){.polynomial = TAP(5) | TAP(9), .state = ALL_ONES, .outputs = STAGE(7)});
}

/* ---- Weil codes ---- */

enum { L1C_PRIME = 10223, B1C_PRIME = 10243, B1C_SECONDARY_PRIME = 3607 };

/* Fills the Weil sequence W[k] = L[k] + L[k + w] of a prime length. Legendre's sequence L[k] is 1
 * where k is a square other than 0. */
static void fill_weil(uint8_t *weil, int prime, int w)
{
    memset(weil, 0, prime);
    for (int root = 1; root <= prime / 2; root++) {
        const int square = root * root % prime;
        weil[square] ^= 1;
        weil[(square + prime - w) % prime] ^= 1;
    }
}

/* The table gives w in `column`, and then the position p, from 1, at which seven chips are put in.
 */
static void generate_l1c(int prn, int column, ss_gnss_code *code)
{
    static const uint8_t inserted[] = {0, 1, 1, 0, 1, 0, 0};
    uint8_t chips[SS_GNSS_MAX_CHIPS];
    const int at = decimal(gps_l1c_rows, prn, column + 1) - 1;
    fill_weil(chips, L1C_PRIME, decimal(gps_l1c_rows, prn, column));
    memmove(chips + at + sizeof inserted, chips + at, L1C_PRIME - at);
    memcpy(chips + at, inserted, sizeof inserted);
    for (int i = 0; i < SS_GNSS_MAX_CHIPS; i++)
        ss_gnss_flip_bit(code->primary, i, chips[i]);
}

void ss_gnss_generate_gps_l1cd(int prn, ss_gnss_code *code)
{
    generate_l1c(prn, 1, code);
}

/* The overlay code of PRNs up to 63 has no second register, whose start is then empty and so 0. */
void ss_gnss_generate_gps_l1cp(int prn, ss_gnss_code *code)
{
    generate_l1c(prn, 3, code);
    add_register(code->secondary, code->framing.secondary_bits,
                 (shift_register){.polynomial = octal(gps_l1c_rows, prn, 5),
                                  .state = octal(gps_l1c_rows, prn, 6)});
    add_register(
        code->secondary, code->framing.secondary_bits,
        (shift_register){.polynomial = TAP(9) | TAP(11), .state = octal(gps_l1c_rows, prn, 7)});
}

/* The table gives w in `column`, and then the position p, from 1, at which the code starts. */
static void add_b1c(uint32_t *bits, int count, int prime, int prn, int column)
{
    uint8_t weil[B1C_PRIME];
    const int start = decimal(beidou_b1c_rows, prn, column + 1) - 1;
    fill_weil(weil, prime, decimal(beidou_b1c_rows, prn, column));
    for (int i = 0; i < count; i++)
        ss_gnss_flip_bit(bits, i, weil[(start + i) % prime]);
}

void ss_gnss_generate_beidou_b1cd(int prn, ss_gnss_code *code)
{
    add_b1c(code->primary, code->modulation.chips, B1C_PRIME, prn, 1);
}

void ss_gnss_generate_beidou_b1cp(int prn, ss_gnss_code *code)
{
    add_b1c(code->primary, code->modulation.chips, B1C_PRIME, prn, 3);
    add_b1c(code->secondary, code->framing.secondary_bits, B1C_SECONDARY_PRIME, prn, 5);
}

/* ---- Memory codes, which no formula gives ---- */

void ss_gnss_generate_galileo_e1b(int prn, ss_gnss_code *code)
{
    add_hex(code->primary, code->modulation.chips, field(galileo_e1b_rows, prn, 1));
}

void ss_gnss_generate_galileo_e1c(int prn, ss_gnss_code *code)
{
    add_hex(code->primary, code->modulation.chips, field(galileo_e1c_rows, prn, 1));
}
