/* Units of voltage and current, as the headings of tables write them. */
#ifndef MV_COMMON_FORMATS_UNIT_H
#define MV_COMMON_FORMATS_UNIT_H

#include <matevo/api.h>

#define MV_VOLTAGE_UNITS "V|mV|uV|kV"
#define MV_CURRENT_UNITS "A|mA|uA|nA|pA|fA"

typedef struct mv_unit {
    char symbol;   /* 'V' or 'A'; 0 for any other quantity, or none */
    int32_t power; /* of ten */
} mv_unit;

/* Such as "µA", "[mV]" or "Volts". "MV" is none of them: it may be mega or milli. */
mv_unit mv_unit_parse(const char *text);
/* Without its brackets; "" for what stands for no unit, such as "a.u.". */
char *mv_unit_bare(const char *text);
/* Whether a cell looks like a unit, of any quantity. */
bool mv_unit_is_familiar(const char *text);
/* Whether a line has a voltage's or a current's unit in brackets, or one with a prefix anywhere. */
bool mv_unit_is_mentioned(const char *text);

/* The name in a heading such as "I (µA)", "I [uA]", "I / A" or "I_nA", and its unit or "". Where
 * columns are `lettered`, as "I_A" beside "I_B", the letter is no unit. */
char *mv_unit_split(const char *text, bool lettered, char **unit);

#endif
